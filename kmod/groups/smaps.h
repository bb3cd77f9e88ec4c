/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_SMAPS_H
#define TD_SMAPS_H

#include "compat/mm.h"
#include "groups.h"

/*
 * Calls @fill with an empty ctx->walk, or with the one that the last call postponed.
 * If it started over, a long walk among writers would never end.
 */
int td_with_page_walk(struct td_fill_ctx *ctx, int (*fill)(struct td_fill_ctx *ctx));

/*
 * Under the mmap lock: prefetches the first entries of each mapping of a @batch. Most lie within
 * one PMD, as their neighbours do. @pmds gets that for each such mapping, and NULL for any other.
 */
void td_smaps_prepare(struct vm_area_struct * const *batch, unsigned int count, pmd_t **pmds);

/**
 * td_smaps_add() - count the pages of a mapping, under the mmap lock
 * @ctx: the message being written
 * @smaps: the sums, to be passed through td_smaps_finish() in the end
 * @vma: the mapping
 * @pmd: what td_smaps_prepare() gave for it
 * @addr: where to start. It is moved past what has been counted.
 *
 * Return: 0 at the end of @vma, 1 to have the lock yielded before going on,
 * -ENODATA for huge pages of a size that cannot be walked, or an error of
 * wait.h. The mmap lock stays held.
 */
int td_smaps_add(struct td_fill_ctx *ctx, struct td_smaps *smaps, struct vm_area_struct *vma,
		 pmd_t *pmd, unsigned long *addr);
void td_smaps_finish(struct td_smaps *smaps);

#endif /* TD_SMAPS_H */
