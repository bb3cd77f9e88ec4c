// SPDX-License-Identifier: GPL-2.0
/* The reply to TASK_DIAG_CMD_INFO. */
#include "info.h"
#include "request.h"

static u64 request_attrs(void)
{
	u64 attrs = GENMASK_ULL(TASK_DIAG_REQ_ATTR_MAX, 1);

	if (!IS_ENABLED(CONFIG_CGROUPS))
		attrs &= ~BIT_ULL(TASK_DIAG_REQ_CGROUP);
	if (!IS_ENABLED(CONFIG_PID_NS))
		attrs &= ~BIT_ULL(TASK_DIAG_REQ_PID_NS);
	return attrs;
}

static void put_checks(struct td_buf *buf, const struct td_checks *checks)
{
	const char *advice = td_advice(checks->cause);

	td_put_u64(buf, TASK_DIAG_INFO_CHECKS, checks->mask);
	td_put_u32(buf, TASK_DIAG_INFO_CAUSE, checks->cause);
	td_put(buf, TASK_DIAG_INFO_ADVICE, advice, strlen(advice) + 1);
}

size_t td_put_info(void *message, const struct td_address *to, bool multi,
		   const struct td_checks *checks)
{
	struct td_headers *headers = message;
	struct td_buf buf = { headers + 1, message + TD_INFO_ROOM };

	*headers = td_headers(to, TASK_DIAG_CMD_INFO, multi);
	td_put_u64(&buf, TASK_DIAG_INFO_GROUPS, TD_KNOWN_GROUPS);
	td_put_u64(&buf, TASK_DIAG_INFO_STRATEGIES, GENMASK_ULL(TASK_DIAG_STRATEGY_MAX, 0));
	td_put_u64(&buf, TASK_DIAG_INFO_REQ_ATTRS, request_attrs());
	td_put_u64(&buf, TASK_DIAG_INFO_REQ_FLAGS, TD_KNOWN_FLAGS);
	td_put_u32(&buf, TASK_DIAG_INFO_VERSION, TASK_DIAG_VERSION);
	if (checks)
		put_checks(&buf, checks);
	headers->nlh.nlmsg_len = buf.pos - message;
	return headers->nlh.nlmsg_len;
}
