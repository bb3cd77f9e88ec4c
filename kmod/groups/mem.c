// SPDX-License-Identifier: GPL-2.0
/* An address space's own counters and bounds: MEM and LAYOUT. */
#include "compat/mm.h"
#include "groups.h"

static u64 bytes(unsigned long pages)
{
	return (u64)pages << PAGE_SHIFT;
}

static int put_mem(struct td_fill_ctx *ctx, struct mm_struct *mm)
{
	struct td_mm_pages pages = td_mm_pages(mm);
	u64 executable = bytes(mm->exec_vm);
	struct task_diag_mem mem = {
		.size = bytes(mm->total_vm),
		.locked = bytes(mm->locked_vm),
		.pinned = bytes(atomic64_read(&mm->pinned_vm)),
		.rss_anon = bytes(pages.of[MM_ANONPAGES]),
		.rss_file = bytes(pages.of[MM_FILEPAGES]),
		.rss_shmem = bytes(pages.of[MM_SHMEMPAGES]),
		.swap = bytes(pages.of[MM_SWAPENTS]),
		.data = bytes(mm->data_vm),
		.stack = bytes(mm->stack_vm),
		.page_tables = mm_pgtables_bytes(mm),
		.text = PAGE_ALIGN(mm->end_code) - PAGE_ALIGN_DOWN(mm->start_code),
	};
	int err;

	/* The kernel raises a peak only when the value is about to fall. */
	mem.rss = mem.rss_anon + mem.rss_file + mem.rss_shmem;
	mem.rss_peak = max(mem.rss, bytes(mm->hiwater_rss));
	mem.size_peak = max(mem.size, bytes(mm->hiwater_vm));
	mem.exe = min(mem.text, executable);
	mem.lib = executable - mem.exe;

	err = td_put_fixed(ctx, TASK_DIAG_MEM, mem);
#ifdef CONFIG_HUGETLB_PAGE
	err = err ?: td_put_fixed(ctx, TASK_DIAG_MEM_HUGETLB,
				  bytes(atomic_long_read(&mm->hugetlb_usage)));
#endif
	return err;
}

/* task_lock() keeps the thread from giving up its mm, so no reference is needed. */
int td_fill_mem(struct td_fill_ctx *ctx)
{
	struct task_struct *holder = td_mm_holder(ctx->task);
	int err = -ESRCH;

	if (!holder)
		return -ENODATA;
	task_lock(holder);
	if (holder->mm)
		err = put_mem(ctx, holder->mm);
	task_unlock(holder);
	return err;
}

int td_fill_layout(struct td_fill_ctx *ctx)
{
	struct task_diag_layout layout;
	struct mm_struct *mm = ctx->mm;

	spin_lock(&mm->arg_lock);
	layout = (struct task_diag_layout){
		.start_code = mm->start_code,
		.end_code = mm->end_code,
		.start_data = mm->start_data,
		.end_data = mm->end_data,
		.start_brk = mm->start_brk,
		.start_stack = mm->start_stack,
		.arg_start = mm->arg_start,
		.arg_end = mm->arg_end,
		.env_start = mm->env_start,
		.env_end = mm->env_end,
	};
	spin_unlock(&mm->arg_lock);
	return td_put_value(&ctx->buf, TASK_DIAG_LAYOUT, layout);
}
