// SPDX-License-Identifier: GPL-2.0
/*
 * A step sets one attribute, so that a mutation changes one thing. What would only
 * get the request refused is mended: programs/mutate.c sees to the refusals.
 */
#include <string.h>

#include "../../lib/plan.h"
#include "draft.h"

#define HEADERS		NLMSG_LENGTH(GENL_HDRLEN)
#define KNOWN_VM_FLAGS	(2 * TASK_DIAG_VM_UFFD_RWP - 1)
/* A sequence starts with process 1 alone, and makes fewer tasks than this. */
#define FEW_IDS		8

static struct draft {
	uint64_t present;
	struct step attrs[TASK_DIAG_REQ_ATTR_MAX + 1];
	bool damaged;
	struct step damage;
} draft;

/* Half of all choices are for the two that most requests need. */
static unsigned int type_of(const struct step *step)
{
	const unsigned int first = TASK_DIAG_REQ_VMA_SET;

	if (step->choice % 2)
		return step->choice & 2 ? TASK_DIAG_REQ_PID : TASK_DIAG_REQ_FLAGS;
	return first + step->choice / 2 % (TASK_DIAG_REQ_ATTR_MAX + 1 - first);
}

int set_attribute(const struct step *step)
{
	draft.present |= TASK_DIAG_BIT(type_of(step));
	draft.attrs[type_of(step)] = *step;
	return 0;
}

int unset_attribute(const struct step *step)
{
	draft.present &= ~TASK_DIAG_BIT(type_of(step));
	draft.attrs[type_of(step)] = (struct step){};
	return 0;
}

int damage_next_request(const struct step *step)
{
	draft.damaged = true;
	draft.damage = *step;
	return 0;
}

void clear_draft(void)
{
	draft = (struct draft){};
}

/* Consecutive numbers from the step's value. Its "who" picks how many. */
static void put_ids(struct nlmsghdr *request, unsigned int type, const struct step *step)
{
	static const unsigned int counts[] = { 1, FEW_IDS, 2, 3, 0, 40, 1001, TASK_DIAG_IDS_MAX };
	unsigned int count = counts[step->who % ARRAY_SIZE(counts)];
	uint32_t ids[TASK_DIAG_IDS_MAX];

	for (unsigned int i = 0; i < count; i++)
		ids[i] = step->value + i;
	mnl_attr_put(request, type, count * sizeof(*ids), ids);
}

/* The bits of @mask pick among the @count items of @size bytes. */
static void put_subset(struct nlmsghdr *request, unsigned int type, const void *items,
		       size_t count, size_t size, uint64_t mask)
{
	char subset[64];
	size_t len = 0;

	for (int bit = -1; next_bit(mask % TASK_DIAG_BIT(count), &bit); len += size)
		memcpy(subset + len, items + bit * size, size);
	mnl_attr_put(request, type, len, subset);
}

static void put_filter(struct nlmsghdr *request, unsigned int type, const struct step *step)
{
	static const char names[][TASK_DIAG_COMM_LEN] = { "sequences", "a", "", "kthreadd" };
	static const char states[] = "SRZDTtXPI";

	switch (type) {
	case TASK_DIAG_REQ_VMA_SET:
	case TASK_DIAG_REQ_VMA_CLEAR:
		return mnl_attr_put_u64(request, type, step->value & KNOWN_VM_FLAGS);
	case TASK_DIAG_REQ_VMA_START:
	case TASK_DIAG_REQ_VMA_END:
	case TASK_DIAG_REQ_CGROUP:
	case TASK_DIAG_REQ_PID_NS:
	case TASK_DIAG_REQ_TEXT_MAX:
		return mnl_attr_put_u64(request, type, step->value);
	case TASK_DIAG_REQ_PID_MIN:
	case TASK_DIAG_REQ_PID_MAX:
		return mnl_attr_put_u32(request, type, step->value);
	case TASK_DIAG_REQ_FD_KINDS:
		return mnl_attr_put_u32(request, type, step->value % (2 << TASK_DIAG_FD_KIND_MAX));
	case TASK_DIAG_REQ_FD_FILES:
		return mnl_attr_put_u32(request, type, step->value % FEW_IDS);
	case TASK_DIAG_REQ_COMMS:
		return put_subset(request, type, names, ARRAY_SIZE(names), sizeof(*names),
				  step->value);
	case TASK_DIAG_REQ_STATES:
		return put_subset(request, type, states, strlen(states), 1, step->value);
	default:
		return put_ids(request, type, step);
	}
}

/* The headers stay whole, since netlink would hand the message to another family. */
static void damage(struct nlmsghdr *request, const struct step *step)
{
	uint32_t *words = (void *)request + HEADERS;

	words[step->choice % ((request->nlmsg_len - HEADERS) / sizeof(*words))] = step->value;
}

struct audit write_request(struct raw *raw, uint8_t cmd, uint32_t strategy, uint64_t groups,
			   int view_fd)
{
	struct plan plan = { .strategy = strategy, .groups = groups & EVERY_GROUP };
	pid_t target = target_for(strategy, 1 + draft.attrs[TASK_DIAG_REQ_PID].value % FEW_IDS);
	struct nlmsghdr *request = raw_get(raw, strategy, target, plan.groups);
	struct genlmsghdr *genl = mnl_nlmsg_get_payload(request);

	genl->cmd = cmd;
	plan.flags = fitting_flags(&plan, draft.attrs[TASK_DIAG_REQ_FLAGS].value);
	mnl_attr_put_u32(request, TASK_DIAG_REQ_FLAGS, plan.flags);
	if (view_fd >= 0)
		mnl_attr_put_u32(request, TASK_DIAG_REQ_VIEW_FD, view_fd);
	for (int type = -1; next_bit(draft.present & fitting_filters(plan.groups), &type);)
		put_filter(request, type, &draft.attrs[type]);

	if (draft.damaged) {
		damage(request, &draft.damage);
		plan.groups = AUDIT_ANY_GROUPS;
	}
	draft.damaged = false;
	return (struct audit){
		.groups = plan.groups, .flags = plan.flags, .exits = cmd == TASK_DIAG_CMD_EXITS,
	};
}
