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
	u64 executable = bytes(READ_ONCE(mm->exec_vm));
	struct task_diag_mem mem = {
		.size = bytes(READ_ONCE(mm->total_vm)),
		.locked = bytes(td_racy(mm->locked_vm)),
		.pinned = bytes(atomic64_read(&mm->pinned_vm)),
		.rss_anon = bytes(pages.of[MM_ANONPAGES]),
		.rss_file = bytes(pages.of[MM_FILEPAGES]),
		.rss_shmem = bytes(pages.of[MM_SHMEMPAGES]),
		.swap = bytes(pages.of[MM_SWAPENTS]),
		.data = bytes(td_racy(mm->data_vm)),
		.stack = bytes(td_racy(mm->stack_vm)),
		.page_tables = mm_pgtables_bytes(mm),
		.text = td_racy(PAGE_ALIGN(mm->end_code) - PAGE_ALIGN_DOWN(mm->start_code)),
	};
	int err;

	/* The kernel raises a peak only when the value is about to fall. */
	mem.rss = mem.rss_anon + mem.rss_file + mem.rss_shmem;
	mem.rss_peak = max(mem.rss, bytes(td_racy(mm->hiwater_rss)));
	mem.size_peak = max(mem.size, bytes(td_racy(mm->hiwater_vm)));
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
	if (!td_verdict_holds_for(ctx->view, ctx->task, holder))
		return TD_SLOW_TASK;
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

	/* The lock keeps out prctl(), but not an exec that is still laying out the program. */
	spin_lock(&mm->arg_lock);
	layout = (struct task_diag_layout){
		.start_code = td_racy(mm->start_code),
		.end_code = td_racy(mm->end_code),
		.start_data = td_racy(mm->start_data),
		.end_data = td_racy(mm->end_data),
		.start_brk = td_racy(mm->start_brk),
		.start_stack = td_racy(mm->start_stack),
		.arg_start = td_racy(mm->arg_start),
		.arg_end = td_racy(mm->arg_end),
		.env_start = td_racy(mm->env_start),
		.env_end = td_racy(mm->env_end),
	};
	spin_unlock(&mm->arg_lock);
	return td_put_value(&ctx->buf, TASK_DIAG_LAYOUT, layout);
}
