/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_DYING_H
#define TD_DYING_H

#include <linux/types.h>

/* The caller keeps these apart from each other and from td_add_dying(), and has a ring. */
int td_dying_alloc(void);
void td_dying_free(void);

/* Notes the caller, which is exiting. It does not sleep. compat/exit.h has the arguments. */
void td_add_dying(bool ends_process, bool has_peak);

/* The rest may be called at any time, from process context. */

/* Moves every task that has ended into the ring. */
void td_collect_ended(void);
/* The same, but returns false where it would have to wait an instant for one. */
bool td_try_collect_ended(void);

bool td_any_dying(void);

#endif /* TD_DYING_H */
