// SPDX-License-Identifier: GPL-2.0
#include "cli.h"
#include "out.h"
#include "procfs/fields.h"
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

/* The names of the bits. One that a newer module has added shows as its number. */
static void print_flags(uint64_t flags, const char *const *names)
{
	begin('[');
	for (unsigned int bit = 0; flags; flags >>= 1, bit++, names += !!*names) {
		if (flags & 1 && *names)
			print_name(*names);
		else if (flags & 1)
			print_unsigned(bit);
	}
	end(']');
}

static void print_enum(uint64_t value, const char *const *names)
{
	for (uint64_t i = 0; i < value && *names; i++)
		names++;
	if (*names)
		print_name(*names);
	else
		print_unsigned(value);
}

static void print_number(const struct field *field, uint64_t value)
{
	if (field->format == FORMAT_FLAGS) {
		print_flags(value, field->names);
	} else if (field->format == FORMAT_ENUM) {
		print_enum(value, field->names);
	} else if (field->format == FORMAT_HEX) {
		/* A string, since many readers keep only 53 bits of a number. */
		separate();
		out_str("\"0x");
		out_hex(value, 1);
		out_char('"');
	} else if (field->format == FORMAT_SIGNED) {
		separate();
		out_s64(value);
	} else if (field->format == FORMAT_LIMIT && value == TASK_DIAG_UNLIMITED) {
		print_name("unlimited");
	} else {
		print_unsigned(value);
	}
}

static void print_fields(const struct member *member, const void *facts)
{
	for_each_field(field, member) {
		if (!field_sent(member, field, facts))
			continue;
		if (field->name)
			print_key(field->name);

		if (field->format == FORMAT_TEXT) {
			print_string(facts + field->offset,
				     strnlen(facts + field->offset, field->size));
		} else if (field->elements) {
			begin('[');
			for (unsigned int i = 0; i < field->elements; i++)
				print_number(field, field_value(field, facts, i));
			end(']');
		} else {
			print_number(field, field_value(field, facts, 0));
		}
	}
}

static void print_struct(const struct member *member, const void *facts)
{
	begin('{');
	print_fields(member, facts);
	end('}');
}

static void print_path(const struct taskdiag_path *path)
{
	begin('{');
	if (path->name.data) {
		print_key("name");
		print_string(path->name.data, path->name.len);
	}
	print_key("flags");
	print_flags(path->flags, path_flag_names);
	end('}');
}

static void print_list(const struct member *member, const void *list, size_t count)
{
	const void *const *structs = list;
	const uint32_t *words = list;

	begin('[');
	for (size_t i = 0; i < count; i++) {
		if (member->shape == SHAPE_STRUCTS)
			print_struct(member, structs[i]);
		else if (member->shape == SHAPE_IDS)
			print_unsigned(words[i]);
		else
			for (uint32_t cpus = words[i]; cpus; cpus &= cpus - 1)
				print_unsigned(32 * i + __builtin_ctz(cpus));
	}
	end(']');
}

static void print_member(const struct member *member, const void *owner)
{
	const void *data = member_data(member, owner);

	print_key(member->name);
	if (member->shape == SHAPE_STRUCT)
		print_struct(member, data);
	else if (member->shape == SHAPE_NUMBER)
		print_fields(member, data);
	else if (member->shape == SHAPE_PATH)
		print_path(data);
	else if (member->shape == SHAPE_BYTES)
		print_string(data, member_count(member, owner));
	else
		print_list(member, data, member_count(member, owner));
}

static void end_vmas(void)
{
	if (record.in_vmas)
		end(']');
	record.in_vmas = false;
}

static void print_members(const struct taskdiag_task *task)
{
	for_each_member(member, task_members) {
		if (member_data(member, task)) {
			end_vmas();
			print_member(member, task);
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

static void print_vmas(const struct taskdiag_task *part)
{
	const struct taskdiag_vma *vma;

	while (part->nr_vmas && (vma = query_next_vma(part))) {
		begin_vmas();
		begin('{');
		print_fields(vma_members, vma->info);
		for_each_member(member, vma_members + 1)
			if (member_data(member, vma))
				print_member(member, vma);
		end('}');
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
	needs_comma = false;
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

static void print_part(const struct taskdiag_task *part)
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

void print_record_json(const struct taskdiag_task *part, uint64_t groups)
{
	if (!record.begun) {
		begin('{');
		print_key("pid");
		print_unsigned(part->pid);
		print_key("tgid");
		print_unsigned(part->tgid);
	}
	record.begun = true;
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
