// SPDX-License-Identifier: GPL-2.0
#include "fields_json.h"
#include "json.h"
#include "query.h"
#include "record_json.h"

static char *format_struct(char *to, const struct member_plan *plan, const void *facts)
{
	return enclose(to, format_fields(to, plan, facts), "{}");
}

static void print_path(const struct taskdiag_path *path)
{
	const char *const *names = taskdiag_schema_path_flags;

	json_open('{');
	if (path->name.data) {
		json_key("name");
		json_bytes(path->name.data, path->name.len);
	}
	json_key("flags");
	out_pos = format_flags(out_room(flags_room(names)), path->flags, names);
	json_close('}');
}

static void print_list(const struct member_plan *plan, const void *list, size_t count)
{
	const void *const *structs = list;
	const uint32_t *words = list;

	json_open('[');
	for (size_t i = 0; i < count; i++) {
		if (plan->member->shape == SHAPE_STRUCTS) {
			json_value();
			out_pos = format_struct(out_room(plan->room), plan, structs[i]);
		} else if (plan->member->shape == SHAPE_IDS) {
			json_unsigned(words[i]);
		} else {
			for (uint32_t cpus = words[i]; cpus; cpus &= cpus - 1)
				json_unsigned(32 * i + __builtin_ctz(cpus));
		}
	}
	json_close(']');
}

/* Prints the value of a member whose size has no bound. */
static void print_unbounded(const struct member_plan *plan, const void *owner)
{
	const struct member *member = plan->member;
	const void *data = member_data(member, owner);

	json_needs_comma = false;
	if (member->shape == SHAPE_PATH)
		print_path(data);
	else if (member->shape == SHAPE_BYTES)
		json_bytes(data, member_count(member, owner));
	else
		print_list(plan, data, member_count(member, owner));
}

static inline void print_member(const struct member_plan *plan, const void *owner)
{
	const void *data = member_data(plan->member, owner);
	char *to = out_room(plan->room);

	/* A key starts with a comma. Only a mapping without any field has nothing before it. */
	if (likely(json_needs_comma))
		to = format_key(to, &plan->key);
	else
		to = mempcpy(to, plan->key.text + 1, plan->key.len - 1);
	json_needs_comma = true;
	if (plan->member->shape == SHAPE_STRUCT) {
		out_pos = format_struct(to, plan, data);
	} else if (plan->member->shape == SHAPE_NUMBER) {
		out_pos = format_fields(to, plan, data);
	} else {
		out_pos = to;
		print_unbounded(plan, owner);
	}
}

static void begin_vmas(struct record_printer *printer)
{
	if (!printer->in_vmas) {
		json_key("vmas");
		json_open('[');
	}
	printer->in_vmas = true;
}

static void end_vmas(struct record_printer *printer)
{
	if (printer->in_vmas)
		json_close(']');
	printer->in_vmas = false;
}

static void print_members(struct record_printer *printer, const struct taskdiag_task *task)
{
	for_each_plan(plan, printer->task_plans) {
		if (member_data(plan->member, task)) {
			end_vmas(printer);
			print_member(plan, task);
		}
	}
}

static void print_vma(struct member_plan *plans, const struct taskdiag_vma *vma)
{
	char *start;

	json_value();
	start = out_room(plans->room);
	/* The other members go in the same object, so it is left open. */
	out_pos = format_struct(start, plans, vma->info) - 1;
	json_needs_comma = out_pos > start + 1;
	for_each_plan(plan, plans + 1)
		if (member_data(plan->member, vma))
			print_member(plan, vma);
	json_close('}');
}

static inline void print_vmas(struct record_printer *printer, const struct taskdiag_task *part)
{
	const struct taskdiag_vma *vma;

	while (part->nr_vmas && (vma = query_next_vma(part))) {
		begin_vmas(printer);
		print_vma(printer->vma_plans, vma);
	}
}

static void print_groups(const char *reason, uint64_t groups)
{
	if (!groups)
		return;
	json_key(reason);
	json_open('[');
	for (; groups; groups &= groups - 1)
		json_name(taskdiag_group_name(__builtin_ctzll(groups)) ?: "unknown");
	json_close(']');
}

static inline void end_record(struct record_printer *printer, const struct taskdiag_task *part,
			      uint64_t arrived, const struct task_diag_status *status)
{
	uint64_t explained = status->denied | status->busy | status->absent | status->cut;

	/* The filters have left none of the mappings. */
	if (printer->groups & ~arrived & ~explained & GROUP(VMA) && part->pid == part->tgid)
		begin_vmas(printer);
	end_vmas(printer);

	if (explained) {
		json_key("status");
		json_open('{');
		print_groups("denied", status->denied);
		print_groups("busy", status->busy);
		print_groups("absent", status->absent);
		print_groups("cut", status->cut);
		json_close('}');
	}
	json_end_line();
}

/* Takes a member's piece out of @part. The last part gets the whole in its place. */
static void join(struct member_plan *plan, struct taskdiag_task *part)
{
	const struct member *member = plan->member;
	const void *data = member_data(member, part);
	size_t len = member_count(member, part) * member->size;
	struct pieces *pieces = &plan->pieces;

	if (data) {
		if (pieces->len + len >= pieces->room) {
			pieces->room = 2 * (pieces->len + len) + 1;
			pieces->data = xreallocarray(pieces->data, pieces->room, 1);
		}
		memcpy(pieces->data + pieces->len, data, len);
		pieces->len += len;
		pieces->begun = true;
	}
	set_member(member, part, NULL);
	if (pieces->begun && is_last_part(part)) {
		set_member(member, part, pieces->data);
		set_count(member, part, pieces->len / member->size);
		pieces->len = 0;
		pieces->begun = false;
	}
}

/* Mappings are printed as they come. The other long members are joined first. */
static void print_part(struct record_printer *printer, const struct taskdiag_task *part)
{
	struct taskdiag_task joined = *part;

	printer->begun = true;
	printer->arrived |= part->groups;
	add_status(&printer->status, part);
	for_each_plan(plan, printer->task_plans)
		if (plan->member->in_pieces)
			join(plan, &joined);

	/* No other group comes between two mappings, so one that is here precedes or ends them. */
	if (printer->in_vmas) {
		print_vmas(printer, part);
		print_members(printer, &joined);
	} else {
		print_members(printer, &joined);
		print_vmas(printer, part);
	}
	if (!is_last_part(part))
		return;
	end_record(printer, part, printer->arrived, &printer->status);
	printer->begun = false;
	printer->arrived = 0;
	printer->status = (struct task_diag_status){};
}

static void begin_record(const struct taskdiag_task *part)
{
	static const struct key pid = KEY("{\"pid\":"), tgid = KEY(",\"tgid\":");
	char *to = out_room(2 * (KEY_MAX + U64_DIGITS));

	to = format_u64(format_key(to, &pid), part->pid);
	out_pos = format_u64(format_key(to, &tgid), part->tgid);
	json_needs_comma = true;
}

void print_record_json(struct record_printer *printer, const struct taskdiag_task *part)
{
	if (likely(!printer->begun))
		begin_record(part);
	if (unlikely(printer->begun || !is_last_part(part))) {
		print_part(printer, part);
		return;
	}
	print_members(printer, part);
	print_vmas(printer, part);
	end_record(printer, part, part->groups, part->status);
}

void record_printer_init(struct record_printer *printer, uint64_t groups)
{
	*printer = (struct record_printer){
		.groups = groups,
		.task_plans = plan_members(TASK_MEMBERS, groups),
		.vma_plans = plan_members(VMA_MEMBERS, groups),
	};
}

void record_printer_free(struct record_printer *printer)
{
	free_plans(printer->task_plans);
	free_plans(printer->vma_plans);
}

static void list_keys(const struct member *member, const char *prefix)
{
	const char *group = taskdiag_group_name(member->group);
	const char *array = member->shape == SHAPE_STRUCTS ? "[]" : "";

	if (!member->fields || member->shape == SHAPE_NUMBER) {
		out_printf("%-12s%s%s\n", group, prefix, member->name);
		return;
	}
	for_each_field(field, member) {
		if (member == &taskdiag_schema_vma[TASK_DIAG_VMA_INFO])
			out_printf("%-12s%s%s\n", group, prefix, field->name);
		else
			out_printf("%-12s%s%s%s.%s\n", group, prefix, member->name, array,
				   field->name);
	}
}

void list_record_keys(void)
{
	for (unsigned int group = 0; group < NR_GROUPS; group++) {
		for_each_member(member, TASK_MEMBERS)
			if (member->group == group)
				list_keys(member, "");
		for_each_member(member, VMA_MEMBERS)
			if (member->group == group)
				list_keys(member, "vmas[].");
	}
}
