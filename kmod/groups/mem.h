/* SPDX-License-Identifier: GPL-2.0 */
/* The counters of an address space, which MEM sends and DIGEST hashes. */
#ifndef TD_MEM_H
#define TD_MEM_H

#include <linux/task_diag.h>

#include "compat/mm.h"

static inline u64 td_bytes_of(unsigned long pages)
{
	return (u64)pages << PAGE_SHIFT;
}

static __always_inline struct task_diag_mem td_mem_of(struct mm_struct *mm)
{
	struct td_mm_pages pages = td_mm_pages(mm);
	u64 executable = td_bytes_of(READ_ONCE(mm->exec_vm));
	struct task_diag_mem mem = {
		.size = td_bytes_of(READ_ONCE(mm->total_vm)),
		.locked = td_bytes_of(td_racy(mm->locked_vm)),
		.pinned = td_bytes_of(atomic64_read(&mm->pinned_vm)),
		.rss_anon = td_bytes_of(pages.of[MM_ANONPAGES]),
		.rss_file = td_bytes_of(pages.of[MM_FILEPAGES]),
		.rss_shmem = td_bytes_of(pages.of[MM_SHMEMPAGES]),
		.swap = td_bytes_of(pages.of[MM_SWAPENTS]),
		.data = td_bytes_of(td_racy(mm->data_vm)),
		.stack = td_bytes_of(td_racy(mm->stack_vm)),
		.page_tables = mm_pgtables_bytes(mm),
		.text = td_racy(PAGE_ALIGN(mm->end_code) - PAGE_ALIGN_DOWN(mm->start_code)),
	};

	/* The kernel raises a peak only when the value is about to fall. */
	mem.rss = mem.rss_anon + mem.rss_file + mem.rss_shmem;
	mem.rss_peak = max(mem.rss, td_bytes_of(td_racy(mm->hiwater_rss)));
	mem.size_peak = max(mem.size, td_bytes_of(td_racy(mm->hiwater_vm)));
	mem.exe = min(mem.text, executable);
	mem.lib = executable - mem.exe;
	return mem;
}

#endif /* TD_MEM_H */
