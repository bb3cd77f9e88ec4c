// SPDX-License-Identifier: GPL-2.0
/* Lays out the arrays of a packed message. The groups' own functions fill them. */
#include "groups/groups.h"
#include "pack.h"

/* One task is as short in a message of its own. */
#define MIN_ROWS	2

struct column {
	u8 type;
	u8 group;
	u16 size;	/* a multiple of 4, or 0 if this kernel never has the attribute */
};

#define STRUCT(group, name)	\
	{ TASK_DIAG_##group, TASK_DIAG_##group, sizeof(struct task_diag_##name) }
#define PART(group, part, type, present)	\
	{ TASK_DIAG_##group##_##part, TASK_DIAG_##group, (present) ? sizeof(type) : 0 }

enum { PID_COLUMN, TGID_COLUMN, FIRST_GROUP_COLUMN };

/* A request with any other group gets no packs. */
static const struct column columns[] = {
	[PID_COLUMN] = { .type = TASK_DIAG_PID, .size = sizeof(u32) },
	[TGID_COLUMN] = { .type = TASK_DIAG_TGID, .size = sizeof(u32) },
	STRUCT(BASE, base),
	STRUCT(CRED, cred),
	STRUCT(STAT, stat),
	STRUCT(MEM, mem),
	PART(MEM, HUGETLB, u64, IS_ENABLED(CONFIG_HUGETLB_PAGE)),
	STRUCT(SCHED, sched),
	PART(SCHED, WAIT, struct task_diag_sched_wait, IS_ENABLED(CONFIG_SCHED_INFO)),
	PART(SCHED, SLICE, u64, TD_HAS_SCHED_SLICE),
	STRUCT(TTY, tty),
	STRUCT(SIGNAL, signal),
	STRUCT(CGROUP, cgroup),
	STRUCT(SECCOMP, seccomp),
	PART(SECCOMP, MODE, u32, IS_ENABLED(CONFIG_SECCOMP)),
	PART(SECCOMP, FILTERS, u32, IS_ENABLED(CONFIG_SECCOMP_FILTER)),
	STRUCT(LIMITS, limits),
	STRUCT(OOM, oom),
	STRUCT(UMASK, umask),
	STRUCT(DELAY, delay),
};

static_assert(ARRAY_SIZE(columns) <= BITS_PER_TYPE(u32));

#define for_each_column(column, left, mask)					\
	for ((left) = (mask); (left) && ((column) = &columns[__ffs(left)]); (left) &= (left) - 1)

void td_pack_init(struct td_pack *pack, const struct td_address *to, u64 groups, bool threads)
{
	u32 left, chosen = BIT(PID_COLUMN) | (threads ? BIT(TGID_COLUMN) : 0);
	const struct column *column;
	u64 covered = 0;
	unsigned int i;

	for (i = FIRST_GROUP_COLUMN; i < ARRAY_SIZE(columns); i++) {
		if (!columns[i].size || !(groups & BIT_ULL(columns[i].group)))
			continue;
		chosen |= BIT(i);
		covered |= BIT_ULL(columns[i].group);
	}
	if (covered != groups)
		return;

	pack->headers = td_headers(to, TASK_DIAG_CMD_PACK, true);
	pack->columns = chosen;
	for_each_column(column, left, chosen)
		pack->row_size += column->size;
}

bool td_pack_open(struct td_pack *pack, const struct td_buf *buf, unsigned int tasks)
{
	unsigned int room = min_t(size_t, td_room(buf), TASK_DIAG_MESSAGE_MAX);
	unsigned int framing, offset = sizeof(pack->headers);
	const struct column *column;
	u32 left;

	if (!pack->columns || tasks < MIN_ROWS)
		return false;
	framing = sizeof(pack->headers) + hweight32(pack->columns) * NLA_HDRLEN;
	if (room < framing + MIN_ROWS * pack->row_size)
		return false;

	pack->message = buf->pos;
	pack->max_rows = min(tasks, (room - framing) / pack->row_size);
	pack->rows = 0;
	pack->reserved = 0;
	for_each_column(column, left, pack->columns) {
		pack->offsets[column->type] = offset + NLA_HDRLEN;
		offset += NLA_HDRLEN + pack->max_rows * column->size;
	}
	return true;
}

void td_pack_close(struct td_pack *pack, struct td_buf *buf)
{
	const struct column *column;
	struct td_headers *headers;
	u32 left;

	if (!pack->rows)
		return;

	headers = td_take(buf, sizeof(*headers));
	for_each_column(column, left, pack->columns) {
		const void *from = pack->message + pack->offsets[column->type];
		size_t len = pack->rows * column->size;
		struct nlattr *attr = td_take(buf, NLA_HDRLEN + len);

		*attr = (struct nlattr){ NLA_HDRLEN + len, column->type };
		/* With fewer rows than were planned, the arrays close up. */
		if (from != nla_data(attr))
			memmove(nla_data(attr), from, len);
	}
	*headers = pack->headers;
	headers->nlh.nlmsg_len = buf->pos - (void *)headers;
}
