// SPDX-License-Identifier: GPL-2.0
/* How the set-ups ask the module and procfs about their subject. */
#include <errno.h>

#include "../../lib/plan.h"
#include "../../lib/values.h"
#include "lateness.h"

pid_t subject;

static struct raw *raw;

struct nlmsghdr *begin_request(uint32_t strategy, uint64_t groups)
{
	raw = raw ?: raw_open(TASKDIAG_FILE);
	MUST(raw);
	return raw_get(raw, strategy, target_for(strategy, subject), groups);
}

void finish_request(void)
{
	MUST(!raw_send(raw) && raw_next(raw));
	errno = raw_finish(raw);
	MUST(!errno);
}

const char *subject_path(const char *name)
{
	return text_of("/proc/%d/%s", subject, name);
}

void read_subject_link(const char *name)
{
	char target[PATH_MAX];

	MUST(readlink(subject_path(name), target, sizeof(target)) > 0);
}

void read_stat(void)
{
	MUST(*contents(subject_path("stat")));
}
