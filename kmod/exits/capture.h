/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_CAPTURE_H
#define TD_CAPTURE_H

#include "entry.h"

/* Each begins the entry of the caller, which is exiting. usage.h adds what it has used. */
void td_capture_thread(struct td_exit *exit);
/* Only once every thread is exiting, so that no exec can replace the leader. */
void td_capture_process(struct td_exit *exit);

#endif /* TD_CAPTURE_H */
