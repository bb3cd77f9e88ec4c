// SPDX-License-Identifier: GPL-2.0
#include <signal.h>

#include "tasks.h"
#include "family.h"

#define THREADS		(MEMBER(TOP_THREAD) | MEMBER(ELDER_THREAD))
#define TOPS_CHILDREN	(MEMBER(ELDER) | MEMBER(YOUNGER) | MEMBER(ZOMBIE))
#define TREE		(EVERYONE & ~MEMBER(STRANGER))

const struct selection selections[] = {
	{ TASK_DIAG_DUMP_ALL, .members = EVERYONE & ~THREADS },
	{ TASK_DIAG_DUMP_ALL_THREAD, .members = EVERYONE },
	{ TASK_DIAG_DUMP_CHILDREN, TOP, 0, TOPS_CHILDREN },
	{ TASK_DIAG_DUMP_CHILDREN, TOP_THREAD, 0, TOPS_CHILDREN },
	{ TASK_DIAG_DUMP_CHILDREN, ELDER, 0, MEMBER(STOPPED) },
	{ TASK_DIAG_DUMP_THREAD, TOP, 0, TOPS },
	{ TASK_DIAG_DUMP_THREAD, ELDER_THREAD, 0, ELDERS },
	{ TASK_DIAG_DUMP_THREAD, ZOMBIE, 0, MEMBER(ZOMBIE) },
	{ TASK_DIAG_DUMP_ONE, ELDER, 0, MEMBER(ELDER) },
	{ TASK_DIAG_DUMP_ONE, ELDER_THREAD, 0, MEMBER(ELDER_THREAD) },
	{ TASK_DIAG_DUMP_ONE, TOP, TASK_DIAG_F_THREADS, MEMBER(TOP) },
	{ TASK_DIAG_DUMP_DESCENDANTS, TOP, 0, TREE & ~THREADS },
	{ TASK_DIAG_DUMP_DESCENDANTS, TOP, TASK_DIAG_F_THREADS, TREE },
	{ TASK_DIAG_DUMP_DESCENDANTS, ELDER_THREAD, 0, MEMBER(ELDER) | MEMBER(STOPPED) },
	{ TASK_DIAG_DUMP_DESCENDANTS, YOUNGER, 0, MEMBER(YOUNGER) },
	{}
};

static void be_elder(void *arg)
{
	pid_t *family = arg;

	become(USER_ID);
	take_name("elder");
	family[STOPPED] = spawn(NULL, NULL);
	family[ELDER_THREAD] = spawn_thread(take_name, "helper");
}

static void be_younger(void *unused)
{
	take_name(FULL_NAME);
	MUST(setsid() > 0);
	MUST(!setresuid(USER_ID, OTHER_USER_ID, USER_ID));
}

static void be_top_thread(void *arg)
{
	pid_t *family = arg;

	family[YOUNGER] = spawn(be_younger, NULL);
}

static void be_top(void *arg)
{
	pid_t *family = arg;

	take_name("top");
	MUST(setsid() > 0);
	family[ELDER] = spawn(be_elder, family);
	family[ZOMBIE] = spawn(NULL, NULL);
	family[TOP_THREAD] = spawn_thread(be_top_thread, family);
}

const pid_t *spawn_family(void)
{
	pid_t *family = shared_memory(NR_MEMBERS * sizeof(*family));

	family[TOP] = spawn(be_top, family);
	family[STRANGER] = spawn_as(USER_ID);
	MUST(!kill(family[STOPPED], SIGSTOP) && !kill(family[ZOMBIE], SIGKILL));
	for (enum relative member = 0; member < NR_MEMBERS; member++)
		await_state(family[member], member == STOPPED ? 'T' : member == ZOMBIE ? 'Z' : 'S');
	return family;
}

struct ids member_ids(const pid_t *family, unsigned int members)
{
	uint32_t ids[NR_MEMBERS];
	size_t count = 0;

	for (enum relative member = 0; member < NR_MEMBERS; member++)
		if (members & MEMBER(member))
			ids[count++] = family[member];
	return sorted_ids(ids, count);
}

struct taskdiag_request *selection_request(const pid_t *family, const struct selection *selection,
					   uint64_t groups, uint32_t flags)
{
	bool has_target = selection->strategy >= TASK_DIAG_DUMP_CHILDREN;
	pid_t target = has_target ? family[selection->target] : 0;
	struct taskdiag_request *req = taskdiag_request_new(selection->strategy, target, groups);

	MUST(req && !taskdiag_request_set(req, TASK_DIAG_REQ_FLAGS, selection->flags | flags));
	return req;
}
