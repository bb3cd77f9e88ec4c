// SPDX-License-Identifier: GPL-2.0
#include "schema/schema.h"
#include "session.h"

void session_open(struct session *session, enum taskdiag_transport transport, const char *view)
{
	const struct taskdiag_info *info;

	*session = (struct session){ .transport = transport, .view = view };
	session->td = session_handle(session);
	info = query_info(session->td);
	session->groups = info->groups & KNOWN_GROUPS;
	session->flags = info->req_flags;
}

void session_close(struct session *session)
{
	taskdiag_close(session->td);
	taskdiag_close(session->kthreads.td);
	words_free(&session->words);
}

void session_forget(struct session *session)
{
	session->kthreads.last = 0;
	words_forget(&session->words);
}

struct taskdiag *session_handle(const struct session *session)
{
	return query_open(session->transport, session->view);
}

struct taskdiag_request *session_request(const struct session *session,
					 enum task_diag_strategy strategy, uint32_t pid,
					 uint64_t groups, uint32_t flags)
{
	struct taskdiag_request *req = query_new(strategy, pid, groups & session->groups);

	taskdiag_request_set(req, TASK_DIAG_REQ_FLAGS, flags);
	return req;
}

void session_require(const struct session *session, uint64_t groups)
{
	uint64_t lacking = groups & KNOWN_GROUPS & ~session->groups;

	if (lacking)
		fail("the loaded module is too old for the group '%s'",
		     taskdiag_group_name(__builtin_ctzll(lacking)));
}
