// SPDX-License-Identifier: GPL-2.0
/* Turns the attributes of one task into a typed record. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "record.h"

enum kind {
	UNKNOWN,
	STRUCT,		/* of any length: it may have grown, or not yet */
	NUMBER,
	PATH,
	ARRAY,		/* the kinds from here on have a count after their pointer */
	PIECES,
	LIST,
};

/* Where an attribute goes in the struct that the caller sees. */
struct slot {
	uint16_t offset;
	uint16_t size;		/* of the value, or of one element */
	uint32_t kind;
};

#define SLOT(type, member, kind, size)	{ offsetof(struct type, member), size, kind }
#define POINTEE_SIZE(type, member)	sizeof(*((struct type *)NULL)->member)
#define TASK(member, kind)	\
	SLOT(taskdiag_task, member, kind, POINTEE_SIZE(taskdiag_task, member))
#define VMA(member, kind)	\
	SLOT(taskdiag_vma, member, kind, POINTEE_SIZE(taskdiag_vma, member))

static const struct slot task_slots[NR_ATTRS] = {
	[TASK_DIAG_BASE]		= TASK(base, STRUCT),
	[TASK_DIAG_CRED]		= TASK(cred, STRUCT),
	[TASK_DIAG_STAT]		= TASK(stat, STRUCT),
	[TASK_DIAG_MEM]			= TASK(mem, STRUCT),
	[TASK_DIAG_CMDLINE]		= TASK(cmdline.data, PIECES),
	[TASK_DIAG_SCHED]		= TASK(sched, STRUCT),
	[TASK_DIAG_TTY]			= TASK(tty, STRUCT),
	[TASK_DIAG_AFFINITY]		= TASK(affinity, ARRAY),
	[TASK_DIAG_GROUPS]		= TASK(gids, PIECES),
	[TASK_DIAG_SIGNAL]		= TASK(signal, STRUCT),
	[TASK_DIAG_NSPID]		= SLOT(taskdiag_task, nspid, LIST,
					       sizeof(struct task_diag_nspid)),
	[TASK_DIAG_CGROUP]		= TASK(cgroup, STRUCT),
	[TASK_DIAG_CGROUP_PATH]		= TASK(cgroup_path, PATH),
	[TASK_DIAG_SECCOMP]		= TASK(seccomp, STRUCT),
	[TASK_DIAG_LIMITS]		= TASK(limits, STRUCT),
	[TASK_DIAG_OOM]			= TASK(oom, STRUCT),
	[TASK_DIAG_UMASK]		= TASK(umask, STRUCT),
	[TASK_DIAG_DELAY]		= TASK(delay, STRUCT),
	[TASK_DIAG_WCHAN]		= TASK(wchan.data, ARRAY),
	[TASK_DIAG_NS]			= SLOT(taskdiag_task, ns, LIST,
					       sizeof(struct task_diag_ns)),
	[TASK_DIAG_EXE]			= TASK(exe, PATH),
	[TASK_DIAG_FS]			= TASK(cwd, PATH),
	[TASK_DIAG_LAYOUT]		= TASK(layout, STRUCT),
	[TASK_DIAG_EXIT]		= TASK(exit, STRUCT),
	[TASK_DIAG_MEM_STAT]		= TASK(mem_stat, STRUCT),
	[TASK_DIAG_IO]			= TASK(io, STRUCT),
	[TASK_DIAG_SYSCALL]		= TASK(syscall, STRUCT),
	[TASK_DIAG_MEM_HUGETLB]		= TASK(mem_hugetlb, NUMBER),
	[TASK_DIAG_CMDLINE_KTHREAD]	= TASK(kthread_name.data, ARRAY),
	[TASK_DIAG_SCHED_WAIT]		= TASK(sched_wait, STRUCT),
	[TASK_DIAG_SCHED_SLICE]		= TASK(sched_slice, NUMBER),
	[TASK_DIAG_SECCOMP_MODE]	= TASK(seccomp_mode, NUMBER),
	[TASK_DIAG_SECCOMP_FILTERS]	= TASK(seccomp_filters, NUMBER),
	[TASK_DIAG_FS_ROOT]		= TASK(root, PATH),
	[TASK_DIAG_MEM_STAT_KSM]	= TASK(mem_stat_ksm, NUMBER),
	[TASK_DIAG_SYSCALL_ARGS]	= SLOT(taskdiag_task, syscall_args, NUMBER,
					       6 * sizeof(uint64_t)),
};

static const struct slot vma_slots[NR_VMA_ATTRS] = {
	[TASK_DIAG_VMA_INFO]		= VMA(info, STRUCT),
	[TASK_DIAG_VMA_MNT_ID]		= VMA(mnt_id, NUMBER),
	[TASK_DIAG_VMA_STAT]		= VMA(stat, STRUCT),
	[TASK_DIAG_VMA_PKEY]		= VMA(pkey, NUMBER),
	[TASK_DIAG_VMA_KSM]		= VMA(ksm, NUMBER),
};

/* How a slot's member, and for some kinds the count after it, is reached. */
struct __attribute__((__may_alias__)) member {
	const void *data;
	size_t count;
};

static const struct cell nothing_to_say = {
	.header.nla_len = NLA_HDRLEN + sizeof(struct task_diag_status),
};

static struct member *member_at(void *object, const struct slot *slot)
{
	return object + slot->offset;
}

size_t taskdiag_length(const void *facts)
{
	return ((const struct nlattr *)facts)[-1].nla_len - NLA_HDRLEN;
}

/* Returns the value, aligned and whole, or NULL if the attribute cannot be one of its kind. */
static inline const void *copy_out(struct cell *cell, const struct slot *slot,
				   const struct attr *attr)
{
	if (likely(attr->len == slot->size))
		return aligned_payload(attr->data - NLA_HDRLEN, NLA_HDRLEN + attr->len, cell);
	if (slot->kind == NUMBER)
		return NULL;
	cell->header.nla_len = NLA_HDRLEN + attr->len;
	memset(&cell->value, 0, slot->size);
	return memcpy(&cell->value, attr->data, MIN(attr->len, slot->size));
}

static const struct taskdiag_path *parse_path(struct taskdiag_path *path, const struct attr *nest)
{
	struct span span = { nest->data, nest->data + nest->len };
	struct attr attr;
	int ret;

	*path = (struct taskdiag_path){};
	while ((ret = take_attr(&span, &attr)) > 0) {
		if (attr.type == TASK_DIAG_PATH_NAME) {
			path->name = (struct taskdiag_bytes){ attr.data, attr.len };
		} else if (attr.type == TASK_DIAG_PATH_FLAGS) {
			if (attr.len != sizeof(path->flags))
				return NULL;
			memcpy(&path->flags, attr.data, attr.len);
		}
	}
	return ret ? NULL : path;
}

/* A lone piece is used where it lies; only several are copied together. */
static int add_array(struct record *record, const struct slot *slot, const struct attr *attr)
{
	struct buffer *joined = attr->type == TASK_DIAG_GROUPS ? &record->gids : &record->cmdline;
	struct member *member = member_at(record, slot);

	if (attr->len % slot->size)
		return fail_with(EBADMSG);
	if (slot->kind == ARRAY || !member->count) {
		*member = (struct member){ attr->data, attr->len / slot->size };
		return 0;
	}

	if (member->data != joined->data) {
		joined->len = 0;
		if (taskdiag_buffer_append(joined, member->data, member->count * slot->size))
			return -1;
	}
	if (taskdiag_buffer_append(joined, attr->data, attr->len))
		return -1;
	*member = (struct member){ joined->data, joined->len / slot->size };
	return 0;
}

static int add_to_list(struct record *record, const struct slot *slot, const struct attr *attr)
{
	struct list *list = attr->type == TASK_DIAG_NS ? &record->ns : &record->nspid;
	struct member *member = member_at(record, slot);

	if (member->count == LIST_MAX)
		return fail_with(EBADMSG);
	list->items[member->count] = copy_out(&list->cells[member->count], slot, attr);
	*member = (struct member){ list->items, member->count + 1 };
	return 0;
}

static inline int add_to_slot(struct record *record, const struct attr *attr)
{
	const struct slot *slot = &task_slots[attr->type];
	struct member *member = member_at(record, slot);
	struct cell *cell = &record->cells[attr->type];
	bool first = !member->data;

	if (likely(slot->kind <= NUMBER))
		member->data = copy_out(cell, slot, attr);
	else if (slot->kind == PATH)
		member->data = parse_path(&cell->value.path, attr);
	else if ((slot->kind == LIST ? add_to_list : add_array)(record, slot, attr))
		return -1;

	if (unlikely(!member->data))
		return fail_with(EBADMSG);
	if (first)
		record->seen[record->nr_seen++] = attr->type;
	return 0;
}

/* Statuses add up, except that only the last message can say "continues". */
static int add_status(struct record *record, const struct attr *attr)
{
	const struct task_diag_status *before = record->task.status;
	struct cell *cell = &record->cells[TASK_DIAG_STATUS];
	struct task_diag_status status;

	if (attr->len < sizeof(status))
		return fail_with(EBADMSG);
	memcpy(&status, attr->data, sizeof(status));
	status.denied |= before->denied;
	status.busy |= before->busy;
	status.absent |= before->absent;
	status.cut |= before->cut;

	cell->header.nla_len = NLA_HDRLEN + attr->len;
	record->task.status = memcpy(&cell->value, &status, sizeof(status));
	return 0;
}

void taskdiag_record_clear(struct record *record)
{
	while (record->nr_seen) {
		const struct slot *slot = &task_slots[record->seen[--record->nr_seen]];

		member_at(record, slot)->data = NULL;
		if (slot->kind >= ARRAY)
			member_at(record, slot)->count = 0;
	}
	record->task.groups = 0;
	record->task.status = (const void *)&nothing_to_say.value;
	record->task.nr_vmas = 0;
	record->unread_vmas = (struct span){};
	record->repeatable = false;
}

int taskdiag_record_reserve(struct record *record, unsigned int type, size_t *size, void **place)
{
	const struct slot *slot;
	struct cell *cell;

	if (type == TASK_DIAG_VMA || type == TASK_DIAG_STATUS)
		return -1;
	if (type >= NR_ATTRS || !task_slots[type].kind)
		return 0;
	slot = &task_slots[type];
	if (slot->kind > NUMBER || (slot->kind == NUMBER && *size != slot->size) ||
	    member_at(record, slot)->data)
		return -1;

	cell = &record->cells[type];
	cell->header.nla_len = NLA_HDRLEN + *size;
	if (*size < slot->size)
		memset(&cell->value, 0, slot->size);
	*size = MIN(*size, slot->size);
	*place = &cell->value;

	member_at(record, slot)->data = *place;
	record->seen[record->nr_seen++] = type;
	if (type < TASK_DIAG_PID)
		record->task.groups |= TASK_DIAG_BIT(type);
	return 1;
}

/* Notes the shape of @attrs, which have been parsed, for taskdiag_record_repeat(). */
static void learn_shape(struct record *record, struct span attrs)
{
	struct repeat *repeat = record->repeats;
	const char *start = attrs.pos;
	struct attr attr;

	if (attrs.end - start > TASK_DIAG_MESSAGE_MAX)
		return;
	/* The headers and ids before them take 36 bytes. */
	record->stays_aligned = (attrs.end - start) % sizeof(uint64_t);
	for (; take_attr(&attrs, &attr) > 0; repeat++) {
		const struct slot *slot = &task_slots[attr.type < NR_ATTRS ? attr.type : 0];

		if (attr.type >= NR_ATTRS || (slot->kind != STRUCT && slot->kind != NUMBER) ||
		    attr.len != slot->size || repeat == record->repeats + NR_ATTRS)
			return;
		memcpy(&repeat->header, attr.data - NLA_HDRLEN, NLA_HDRLEN);
		repeat->offset = attr.data - start;
		record->stays_aligned &= is_aligned(attr.data);
		repeat->member = &member_at(record, slot)->data;
	}
	record->repeats_end = repeat;
	record->repeatable = true;
}

static inline const struct nlattr *attr_at(const char *pos)
{
	return (const struct nlattr *)pos;
}

static inline bool is_vma(const char *pos)
{
	return attr_at(pos)->nla_type == (TASK_DIAG_VMA | NLA_F_NESTED);
}

/* Takes a run of mappings off @attrs, and counts them. take_attr() judges what stops it. */
static size_t skip_vmas(struct span *attrs)
{
	const char *pos = attrs->pos;
	size_t count = 0;

	for (; attrs->end - pos >= NLA_HDRLEN && is_vma(pos); count++) {
		ptrdiff_t len = attr_at(pos)->nla_len;

		if (unlikely(!len || len % NLA_ALIGNTO || len > attrs->end - pos))
			break;
		pos += len;
	}
	attrs->pos = pos;
	return count;
}

int taskdiag_record_parse(struct record *record, struct span attrs)
{
	const struct span all = attrs;
	struct attr attr;
	int ret;

	taskdiag_record_clear(record);
	while ((ret = take_attr(&attrs, &attr)) > 0) {
		if (attr.type == TASK_DIAG_VMA) {
			record->task.nr_vmas += 1 + skip_vmas(&attrs);
		} else if (likely(attr.type < NR_ATTRS && task_slots[attr.type].kind)) {
			if (add_to_slot(record, &attr))
				return -1;
			if (attr.type < TASK_DIAG_PID)
				record->task.groups |= TASK_DIAG_BIT(attr.type);
		} else if (attr.type == TASK_DIAG_STATUS && add_status(record, &attr)) {
			return -1;
		}
	}
	if (ret)
		return fail_with(EBADMSG);

	if (record->task.nr_vmas) {
		record->task.groups |= GROUP(VMA);
		record->unread_vmas = all;
	} else if (!record->task.cmdline.data) {
		learn_shape(record, all);
	}
	return 0;
}

static noinline int parse_vma(struct record *record, struct span span)
{
	struct taskdiag_vma *vma = &record->vma;
	struct attr attr;
	int ret;

	*vma = (struct taskdiag_vma){};
	while ((ret = take_attr(&span, &attr)) > 0) {
		if (attr.type == TASK_DIAG_VMA_NAME) {
			vma->name = (struct taskdiag_bytes){ attr.data, attr.len };
		} else if (attr.type < NR_VMA_ATTRS && vma_slots[attr.type].kind) {
			const struct slot *slot = &vma_slots[attr.type];
			const void *copy = copy_out(&record->vma_cells[attr.type], slot, &attr);

			if (!copy)
				return fail_with(EBADMSG);
			member_at(vma, slot)->data = copy;
		}
	}
	return ret || !vma->info ? fail_with(EBADMSG) : 1;
}

static noinline int next_vma(struct record *record)
{
	struct attr attr;

	do {
		if (take_attr(&record->unread_vmas, &attr) <= 0)
			return 0;
	} while (attr.type != TASK_DIAG_VMA);
	return parse_vma(record, (struct span){ attr.data, attr.data + attr.len });
}

/*
 * The quick way through the usual mapping: its struct, and then a name or nothing.
 * taskdiag_record_parse() has checked that the nest lies within the record.
 */
static inline bool next_plain_vma(struct record *record)
{
	static const struct nlattr info = {
		.nla_len = NLA_HDRLEN + sizeof(struct task_diag_vma),
		.nla_type = TASK_DIAG_VMA_INFO,
	};
	const char *nest = record->unread_vmas.pos, *end, *name;
	size_t name_len;

	if (nest == record->unread_vmas.end || !is_vma(nest))
		return false;
	end = nest + attr_at(nest)->nla_len;
	if (end - nest < NLA_HDRLEN + info.nla_len ||
	    memcmp(nest + NLA_HDRLEN, &info, sizeof(info)))
		return false;

	name = nest + NLA_HDRLEN + info.nla_len;
	record->vma = (struct taskdiag_vma){};
	if (name != end) {
		name_len = attr_at(name)->nla_len;
		if (attr_at(name)->nla_type != TASK_DIAG_VMA_NAME || name_len < NLA_HDRLEN ||
		    name + NLA_ALIGN(name_len) != end)
			return false;
		record->vma.name.data = name + NLA_HDRLEN;
		record->vma.name.len = name_len - NLA_HDRLEN;
	}
	record->vma.info = aligned_payload(nest + NLA_HDRLEN, info.nla_len,
					   &record->vma_cells[TASK_DIAG_VMA_INFO]);
	record->unread_vmas.pos = end;
	return true;
}

int taskdiag_next_vma(const struct taskdiag_task *task, const struct taskdiag_vma **vma)
{
	struct record *record = (struct record *)task;

	*vma = &record->vma;
	return likely(next_plain_vma(record)) ? 1 : next_vma(record);
}

void taskdiag_record_release(struct record *record)
{
	free(record->cmdline.data);
	free(record->gids.data);
}
