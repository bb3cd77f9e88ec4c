// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "cli/output/out.h"
#include "maps.h"
#include "schema/schema.h"

#define NAME_COLUMN	73
#define HEADING_MAX	128
#define LABEL_WIDTH	16
#define VALUE_END	24

static void print_name(struct taskdiag_bytes name, bool terminal)
{
	while (name.len) {
		const char *newline = memchr(name.data, '\n', name.len);
		size_t len = newline ? (size_t)(newline - name.data) : name.len;

		if (terminal)
			out_escaped(name.data, len, ESCAPE_TEXT);
		else
			out_bytes(name.data, len);
		if (!newline)
			break;
		out_str("\\012");
		name.data += len + 1;
		name.len -= len + 1;
	}
}

static char *hex_then(char *to, uint64_t value, int min_digits, char after)
{
	to = format_hex(to, value, min_digits);
	*to++ = after;
	return to;
}

static void print_heading(const struct taskdiag_vma *vma, bool terminal)
{
	const struct task_diag_vma *info = vma->info;
	bool too_long = info->path_flags & TASK_DIAG_PATH_TOO_LONG;
	char *line = out_room(HEADING_MAX), *to = line;

	to = hex_then(to, info->start, 8, '-');
	to = hex_then(to, info->end, 8, ' ');
	*to++ = info->vm_flags & TASK_DIAG_VM_READ ? 'r' : '-';
	*to++ = info->vm_flags & TASK_DIAG_VM_WRITE ? 'w' : '-';
	*to++ = info->vm_flags & TASK_DIAG_VM_EXEC ? 'x' : '-';
	*to++ = info->vm_flags & TASK_DIAG_VM_MAYSHARE ? 's' : 'p';
	*to++ = ' ';
	to = hex_then(to, info->offset, 8, ' ');
	to = hex_then(to, info->dev_major, 2, ':');
	to = hex_then(to, info->dev_minor, 2, ' ');
	to = format_u64(to, info->inode);
	*to++ = ' ';
	if (vma->name.data || too_long) {
		size_t padding = MAX(line + NAME_COLUMN - to, 1);

		to = memset(to, ' ', padding) + padding;
	}
	out_pos = to;

	if (too_long)
		out_str("[name too long]");
	print_name(vma->name, terminal);
	out_str(info->path_flags & TASK_DIAG_PATH_DELETED ? " (deleted)\n" : "\n");
}

/* As in procfs, a label that fills its columns is followed by a space. */
static void print_value(const char *label, uint64_t value, const char *ending)
{
	char digits[U64_DIGITS];
	int len = format_u64(digits, value) - digits, used = strlen(label);

	out_str(label);
	out_spaces(MAX(VALUE_END - used - len, MAX(LABEL_WIDTH - used, 1)));
	out_bytes(digits, len);
	out_str(ending);
}

static void print_size(const char *label, uint64_t bytes)
{
	print_value(label, bytes / 1024, " kB\n");
}

static void print_counters(const struct taskdiag_vma *vma)
{
	const struct task_diag_smaps *stat = vma->stat;

	print_size("Size:", vma->info->end - vma->info->start);
	print_size("KernelPageSize:", 1ULL << vma->info->page_shift);
	print_size("MMUPageSize:", 1ULL << vma->info->page_shift);
	if (!stat)
		return;
	print_size("Rss:", stat->rss);
	print_size("Pss:", stat->pss);
	print_size("Pss_Dirty:", stat->pss_dirty);
	print_size("Shared_Clean:", stat->shared_clean);
	print_size("Shared_Dirty:", stat->shared_dirty);
	print_size("Private_Clean:", stat->private_clean);
	print_size("Private_Dirty:", stat->private_dirty);
	print_size("Referenced:", stat->referenced);
	print_size("Anonymous:", stat->anonymous);
	if (vma->ksm)
		print_size("KSM:", *vma->ksm);
	print_size("LazyFree:", stat->lazy_free);
	print_size("AnonHugePages:", stat->anon_huge_pages);
	print_size("ShmemPmdMapped:", stat->shmem_pmd_mapped);
	print_size("FilePmdMapped:", stat->file_pmd_mapped);
	print_size("Shared_Hugetlb:", stat->shared_hugetlb);
	print_size("Private_Hugetlb:", stat->private_hugetlb);
	print_size("Swap:", stat->swap);
	print_size("Locked:", stat->locked);
	if (vma->pkey)
		print_value("ProtectionKey:", *vma->pkey, "\n");
}

static void print_flags(uint64_t flags)
{
	const char *const *name = taskdiag_schema_vm_flags;

	out_str("VmFlags: ");
	for (; flags; flags >>= 1, name += !!*name) {
		if (flags & 1) {
			out_str(*name ?: "??");
			out_char(' ');
		}
	}
	out_char('\n');
}

void print_mapping(const struct taskdiag_vma *vma, enum maps_detail detail, bool terminal)
{
	print_heading(vma, terminal);
	if (detail == MAPS_SMAPS)
		print_counters(vma);
	if (detail != MAPS_LINE)
		print_flags(vma->info->vm_flags);
}
