// SPDX-License-Identifier: GPL-2.0
#include "cli.h"
#include "fields_json.h"
#include "out.h"
#include "record_json.h"

/* Mappings are printed as they come. The other long groups are joined first. */
struct pieces {
	char *data;
	size_t len, room;
};

static struct {
	bool begun;
	bool in_vmas;
	uint64_t groups;
	struct task_diag_status status;
} record;

static const struct member_plan *task_plans, *vma_plans;

/* True if the object or array being printed has something in it. */
static bool needs_comma;

static void separate(void)
{
	if (needs_comma)
		out_char(',');
	needs_comma = true;
}

static void begin(char bracket)
{
	separate();
	out_char(bracket);
	needs_comma = false;
}

static void end(char bracket)
{
	out_char(bracket);
	needs_comma = true;
}

static void print_name(const char *name)
{
	separate();
	out_char('"');
	out_str(name);
	out_char('"');
}

static void print_key(const char *name)
{
	print_name(name);
	out_char(':');
	needs_comma = false;
}

static void print_unsigned(uint64_t value)
{
	separate();
	out_u64(value);
}

static void print_string(const char *data, size_t len)
{
	separate();
	out_json_string(data, len);
}

static char *format_struct(char *to, const struct member_plan *plan, const void *facts)
{
	return enclose(to, format_fields(to, plan, facts), "{}");
}

static void print_path(const struct taskdiag_path *path)
{
	begin('{');
	if (path->name.data) {
		print_key("name");
		print_string(path->name.data, path->name.len);
	}
	print_key("flags");
	out_pos = format_flags(out_room(flags_room(path_flag_names)), path->flags, path_flag_names);
	end('}');
}

static void print_list(const struct member_plan *plan, const void *list, size_t count)
{
	const void *const *structs = list;
	const uint32_t *words = list;

	begin('[');
	for (size_t i = 0; i < count; i++) {
		if (plan->member->shape == SHAPE_STRUCTS) {
			separate();
			out_pos = format_struct(out_room(plan->room), plan, structs[i]);
		} else if (plan->member->shape == SHAPE_IDS) {
			print_unsigned(words[i]);
		} else {
			for (uint32_t cpus = words[i]; cpus; cpus &= cpus - 1)
				print_unsigned(32 * i + __builtin_ctz(cpus));
		}
	}
	end(']');
}

/* Prints the value of a member whose size has no bound. */
static void print_unbounded(const struct member_plan *plan, const void *owner)
{
	const struct member *member = plan->member;
	const void *data = member_data(member, owner);

	needs_comma = false;
	if (member->shape == SHAPE_PATH)
		print_path(data);
	else if (member->shape == SHAPE_BYTES)
		print_string(data, member_count(member, owner));
	else
		print_list(plan, data, member_count(member, owner));
}

static inline void print_member(const struct member_plan *plan, const void *owner)
{
	const void *data = member_data(plan->member, owner);
	char *to = out_room(plan->room);

	/* A key starts with a comma. Only a mapping without any field has nothing before it. */
	if (likely(needs_comma))
		to = format_key(to, &plan->key);
	else
		to = mempcpy(to, plan->key.text + 1, plan->key.len - 1);
	needs_comma = true;
	if (plan->member->shape == SHAPE_STRUCT) {
		out_pos = format_struct(to, plan, data);
	} else if (plan->member->shape == SHAPE_NUMBER) {
		out_pos = format_fields(to, plan, data);
	} else {
		out_pos = to;
		print_unbounded(plan, owner);
	}
}

static void end_vmas(void)
{
	if (record.in_vmas)
		end(']');
	record.in_vmas = false;
}

static void print_members(const struct taskdiag_task *task)
{
	for_each_plan(plan, task_plans) {
		if (member_data(plan->member, task)) {
			end_vmas();
			print_member(plan, task);
		}
	}
}

static void begin_vmas(void)
{
	if (!record.in_vmas) {
		print_key("vmas");
		begin('[');
	}
	record.in_vmas = true;
}

static void print_vma(const struct taskdiag_vma *vma)
{
	char *start;

	separate();
	start = out_room(vma_plans->room);
	/* The other members go in the same object, so it is left open. */
	out_pos = format_struct(start, vma_plans, vma->info) - 1;
	needs_comma = out_pos > start + 1;
	for_each_plan(plan, vma_plans + 1)
		if (member_data(plan->member, vma))
			print_member(plan, vma);
	end('}');
}

static void print_vmas(const struct taskdiag_task *part)
{
	const struct taskdiag_vma *vma;

	while (part->nr_vmas && (vma = query_next_vma(part))) {
		begin_vmas();
		print_vma(vma);
	}
}

static void print_groups(const char *reason, uint64_t groups)
{
	if (!groups)
		return;
	print_key(reason);
	begin('[');
	for (; groups; groups &= groups - 1)
		print_name(taskdiag_group_name(__builtin_ctzll(groups)) ?: "unknown");
	end(']');
}

static void end_record(const struct taskdiag_task *part, uint64_t groups)
{
	const struct task_diag_status *status = &record.status;
	uint64_t explained = status->denied | status->busy | status->absent | status->cut;

	/* The filters have left none of the mappings. */
	if (groups & ~record.groups & ~explained & GROUP(VMA) && part->pid == part->tgid)
		begin_vmas();
	end_vmas();

	if (explained) {
		print_key("status");
		begin('{');
		print_groups("denied", status->denied);
		print_groups("busy", status->busy);
		print_groups("absent", status->absent);
		print_groups("cut", status->cut);
		end('}');
	}
	out_str("}\n");
	memset(&record, 0, sizeof(record));
}

/* Takes the piece at @data, and gives back nothing or, in the end, the whole. */
static const void *join(struct pieces *pieces, const void *data, size_t *len, bool last)
{
	if (data && pieces->len + *len >= pieces->room) {
		pieces->room = 2 * (pieces->len + *len) + 1;
		pieces->data = xreallocarray(pieces->data, pieces->room, 1);
	}
	if (data)
		memcpy(pieces->data + pieces->len, data, *len);
	pieces->len += *len;
	if (!last)
		return NULL;
	*len = pieces->len;
	pieces->len = 0;
	return pieces->data;
}

static void print_joined(const struct taskdiag_task *part)
{
	static struct pieces cmdline, gids;
	struct taskdiag_task joined = *part;
	bool last = is_last_part(part);

	if (record.groups & GROUP(CMDLINE))
		joined.cmdline.data = join(&cmdline, part->cmdline.data, &joined.cmdline.len, last);
	if (record.groups & GROUP(GROUPS)) {
		size_t len = part->nr_gids * sizeof(*part->gids);

		joined.gids = join(&gids, part->gids, &len, last);
		joined.nr_gids = len / sizeof(*part->gids);
	}
	print_members(&joined);
}

static inline void print_part(const struct taskdiag_task *part)
{
	if (record.groups & (GROUP(CMDLINE) | GROUP(GROUPS)))
		print_joined(part);
	else
		print_members(part);
}

static void begin_record(const struct taskdiag_task *part, uint64_t groups)
{
	static const struct key pid = KEY("{\"pid\":"), tgid = KEY(",\"tgid\":");
	char *to = out_room(2 * (KEY_MAX + U64_DIGITS));

	if (unlikely(!task_plans)) {
		task_plans = plan_members(task_members, groups);
		vma_plans = plan_members(vma_members, groups);
	}
	to = format_u64(format_key(to, &pid), part->pid);
	out_pos = format_u64(format_key(to, &tgid), part->tgid);
	needs_comma = true;
	record.begun = true;
}

void print_record_json(const struct taskdiag_task *part, uint64_t groups)
{
	if (!record.begun)
		begin_record(part, groups);
	record.groups |= part->groups;
	add_status(&record.status, part);

	/* No other group comes between two mappings, so one that is here precedes or ends them. */
	if (record.in_vmas) {
		print_vmas(part);
		print_part(part);
	} else {
		print_part(part);
		print_vmas(part);
	}
	if (is_last_part(part))
		end_record(part, groups);
}
