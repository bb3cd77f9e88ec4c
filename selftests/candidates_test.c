// SPDX-License-Identifier: GPL-2.0
/*
 * Small selections are found by lists that change under the module's walk. A task
 * that stays selected must be in every dump, wherever on those lists it goes.
 */
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "lib/cast.h"
#include "lib/cgroup.h"
#include "lib/ids.h"
#include "lib/sandbox.h"

#define STAYERS		4
#define CHANGES		population(200)

/* What a process that keeps changing things shares with the case that watches it. */
static struct world {
	pid_t stayers[STAYERS];
	unsigned int changes;
} volatile *world;

VALUES_FIXTURE(candidates, TRANSPORT_VARIANTS);

/* Unlike spawn()'s, it outlives its parent. It ends with the case's pid namespace. */
static pid_t fork_sleeper(void)
{
	pid_t pid = fork();

	MUST(pid >= 0);
	while (!pid)
		pause();
	return pid;
}

static void begin_world(void)
{
	world = shared_memory(sizeof(*world));
	enter_pid_ns();
}

/* Dumps for as long as the world takes to change often enough. */
static bool keeps_stayers(enum taskdiag_transport transport, const struct taskdiag_request *req)
{
	struct taskdiag *td = taskdiag_open(transport, NULL);
	unsigned int changes = CHANGES;
	bool kept = true;

	MUST(td);
	while (kept && world->changes < changes) {
		struct ids stayers = sorted_ids((const uint32_t *)world->stayers, STAYERS);
		struct ids got = request_ids(td, req);

		kept = !got.error && ids_ascend(got);
		for (size_t i = 0; i < STAYERS; i++)
			kept &= !stayers.id[i] || has_id(got, stayers.id[i]);
		if (!kept)
			same_ids(stayers, got);
		free(got.id);
		free(stayers.id);
	}
	taskdiag_close(td);
	return kept;
}

static struct taskdiag_request *relatives_of(enum task_diag_strategy strategy, pid_t pid)
{
	return taskdiag_request_new(strategy, pid, 0);
}

/* Each stayer has an elder sibling that is reaped, and is then followed by a new one. */
static void reap_between_stayers(void *unused)
{
	pid_t leavers[STAYERS];

	for (int i = 0; i < STAYERS; i++) {
		leavers[i] = fork_sleeper();
		world->stayers[i] = fork_sleeper();
	}
	spawn_ready();
	for (int i = 0;; i = (i + 1) % STAYERS, world->changes++) {
		reap(leavers[i]);
		leavers[i] = fork_sleeper();
	}
}

CASE(candidates, siblings_come_and_go)
{
	begin_world();
	EXPECT_TRUE(keeps_stayers(variant->transport,
				  relatives_of(TASK_DIAG_DUMP_CHILDREN,
					       spawn(reap_between_stayers, NULL))));
}

/* The new child passes to the leader, whose list comes before this thread's. */
static void *fork_and_exit(void *slot)
{
	*(volatile pid_t *)slot = fork_sleeper();
	return NULL;
}

static void hand_children_to_the_leader(void *unused)
{
	/* These lengthen the walk from the leader to the newest thread. */
	start_threads(population(300));
	spawn_ready();
	for (unsigned int i = 0;; i++, world->changes++) {
		pthread_t thread;

		MUST(!pthread_create(&thread, NULL, fork_and_exit,
				     (void *)&world->stayers[i % STAYERS]));
		pthread_join(thread, NULL);
	}
}

CASE(candidates, children_pass_between_threads)
{
	begin_world();
	EXPECT_TRUE(keeps_stayers(variant->transport,
				  relatives_of(TASK_DIAG_DUMP_CHILDREN,
					       spawn(hand_children_to_the_leader, NULL))));
}

/* The orphans lengthen the walk from the subreaper to its newest child. */
static void adopt_orphans(void *unused)
{
	MUST(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	spawn_ready();
	for (unsigned int i = 0;; i++, world->changes++) {
		pid_t parent = fork();

		if (!parent) {
			world->stayers[i % STAYERS] = fork_sleeper();
			_exit(EXIT_SUCCESS);
		}
		MUST(succeeds(parent));
	}
}

CASE(candidates, orphans_pass_to_a_subreaper)
{
	begin_world();
	EXPECT_TRUE(keeps_stayers(variant->transport,
				  relatives_of(TASK_DIAG_DUMP_DESCENDANTS,
					       spawn(adopt_orphans, NULL))));
}

static struct taskdiag_request *members_of(const char *cgroup, enum task_diag_strategy strategy)
{
	struct taskdiag_request *req = taskdiag_request_new(strategy, 0, 0);
	struct stat directory;

	MUST(req && !stat(cgroup, &directory));
	MUST(!taskdiag_request_set(req, TASK_DIAG_REQ_CGROUP, directory.st_ino));
	return req;
}

static struct ids processes_in(const char *cgroup)
{
	return request_ids(handle(), members_of(cgroup, TASK_DIAG_DUMP_ALL));
}

static pid_t spawn_in(const char *cgroup)
{
	pid_t pid = spawn(NULL, NULL);

	join_cgroup(pid, cgroup);
	return pid;
}

static void make_zombie(pid_t pid)
{
	kill(pid, SIGKILL);
	await_state(pid, 'Z');
}

CASE(candidates, cgroup_has_members_that_are_on_no_list)
{
	pid_t first, second, tid, below;
	const char *cgroup;

	REQUIRE(need_cgroups());
	cgroup = make_cgroup("small");
	EXPECT_IDS(NO_IDS, processes_in(cgroup));

	first = spawn_in(cgroup);
	second = spawn_threaded(0, &tid);
	join_cgroup(second, cgroup);
	EXPECT_IDS(IDS(first, second), processes_in(cgroup));
	EXPECT_IDS(IDS(first, second, tid),
		   request_ids(handle(), members_of(cgroup, TASK_DIAG_DUMP_ALL_THREAD)));

	make_zombie(first);
	EXPECT_IDS(IDS(first, second), processes_in(cgroup));

	cgroup = make_cgroup("upper");
	first = spawn_in(cgroup);
	below = spawn_in(make_cgroup("upper/lower"));
	EXPECT_IDS(IDS(first, below), processes_in(cgroup));
}

static void enter_cgroup_ns(void *cgroup)
{
	join_cgroup(getpid(), cgroup);
	MUST(!unshare(CLONE_NEWCGROUP));
}

CASE(candidates, cgroup_namespace_does_not_hide_a_zombie)
{
	const char *cgroup;
	pid_t first, second;

	REQUIRE(need_cgroups());
	cgroup = make_cgroup("container");
	first = spawn_in(cgroup);
	second = spawn(enter_cgroup_ns, (void *)cgroup);
	EXPECT_IDS(IDS(first, second), processes_in(cgroup));
	make_zombie(first);
	EXPECT_IDS(IDS(first, second), processes_in(cgroup));
}

static void move_a_visitor(void *cgroup)
{
	pid_t visitor = fork_sleeper();

	for (int i = 0; i < STAYERS; i++) {
		pid_t pid = fork_sleeper();

		join_cgroup(pid, cgroup);
		world->stayers[i] = pid;
	}
	spawn_ready();
	for (;; world->changes += 2) {
		join_cgroup(visitor, cgroup);
		join_cgroup(world->stayers[world->changes / 2 % STAYERS], cgroup);
		join_cgroup(visitor, CGROUP_ROOT);
	}
}

CASE(candidates, visitor_passes_through_a_cgroup)
{
	const char *cgroup;

	REQUIRE(need_cgroups());
	cgroup = make_cgroup("visited");
	begin_world();
	spawn(move_a_visitor, (void *)cgroup);
	EXPECT_TRUE(keeps_stayers(variant->transport, members_of(cgroup, TASK_DIAG_DUMP_ALL)));
}

TEST_HARNESS_MAIN
