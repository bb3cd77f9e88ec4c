/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_COMPAT_BPF_H
#define TD_COMPAT_BPF_H

#include <linux/bits.h>

/* What a BPF program may be deciding. */
#define TD_BPF_FILES	BIT(0)	/* the lookup, open or stat() of a file */
#define TD_BPF_READS	BIT(1)	/* the use of a file that dentry_open() has opened */
#define TD_BPF_LINKS	BIT(2)	/* readlink(), whose hook no exported function calls */

void td_bpf_init(void);

/* A mask of those. It takes no lock, and gives the first two where it cannot tell. */
unsigned int td_bpf_attached(void);

#endif /* TD_COMPAT_BPF_H */
