/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_TRANSPORT_H
#define TD_TRANSPORT_H

#include <linux/types.h>

int td_netlink_init(void);
void td_netlink_exit(void);
u16 td_netlink_family(void);

int td_file_init(void);
void td_file_exit(void);

#endif /* TD_TRANSPORT_H */
