/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_INFO_H
#define TD_INFO_H

#include "access/checks.h"
#include "message.h"

/* Every attribute is a number, but for the advice. */
#define TD_INFO_ROOM	(sizeof(struct td_headers) + TD_ADVICE_SIZE + \
			 TASK_DIAG_INFO_ATTR_MAX * (NLA_HDRLEN + sizeof(u64)))

/* Answers a TASK_DIAG_CMD_INFO in TD_INFO_ROOM bytes, and returns how many. @checks may be NULL. */
size_t td_put_info(void *message, const struct td_address *to, bool multi,
		   const struct td_checks *checks);

#endif /* TD_INFO_H */
