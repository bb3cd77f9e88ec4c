/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_PEEK_H
#define TD_PEEK_H

#include <linux/mm_types.h>

/*
 * Copies from one readable, anonymous mapping. Fails for a page that is not in memory,
 * since a fault could wait on the target's userfaultfd. Needs the mmap lock and RCU.
 */
bool td_peek(struct mm_struct *mm, unsigned long addr, void *to, size_t len);

#endif /* TD_PEEK_H */
