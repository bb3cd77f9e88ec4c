/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_PROBE_H
#define TD_PROBE_H

struct vfsmount;

/* Call once, from a kernel thread and with a procfs of the initial pid namespace. */
int td_access_init(struct vfsmount *procfs);

#endif /* TD_PROBE_H */
