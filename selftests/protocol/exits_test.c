// SPDX-License-Identifier: GPL-2.0
/* TASK_DIAG_CMD_EXITS: what an exit record holds, and that no record is lost silently. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "lib/cgroup.h"
#include "lib/exits.h"
#include "lib/ids.h"
#include "lib/raw.h"
#include "lib/sandbox.h"
#include "lib/tasks.h"

#define KEPT		(GROUP(BASE) | GROUP(CRED) | GROUP(STAT) | GROUP(SCHED))
#define STACK_SIZE	(64 * KIB)
#define A_MINUTE_MS	60000
/* This is many times longer than the module may delay a wake-up. */
#define QUIET_MS	300
/* A struct rusage rounds each of its two times down to a microsecond. */
#define ROUNDING_NS	2000

VALUES_FIXTURE(record, CALLER_VARIANTS)

/* These cases need root, or take too long to repeat for each variant. */
VALUES_FIXTURE(ring, ONE_VARIANT)

static void work_and_stop(void *unused)
{
	size_t size = 16 * MIB;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	MUST(!prctl(PR_SET_NAME, "short lived") && setsid() > 0 && nice(3) == 3);
	MUST(!munmap(memset(memory, 1, size), size));
	spin_for(30 * MSEC);
}

CASE(record, is_what_procfs_showed_last)
{
	const struct taskdiag_task *ended, *zombie;
	struct rusage usage;
	uint64_t killed;
	pid_t pid;

	REQUIRE(need_exits());
	pid = spawn(work_and_stop, NULL);
	killed = clock_ns(CLOCK_BOOTTIME);
	kill(pid, SIGKILL);
	await_state(pid, 'Z');
	ASSERT_TRUE(agrees(pid, KEPT | GROUP(CGROUP)));
	zombie = taskdiag_task_dup(ask(pid, KEPT | GROUP(CGROUP)));
	ASSERT_EQ(pid, wait4(pid, NULL, 0, &usage));
	ended = exit_for(exits_for(handle(), TASK_DIAG_DUMP_ALL, KEPT | GROUP(CGROUP)), pid);
	ASSERT_NE(NULL, ended);

	EXPECT_EQ(0, memcmp(zombie->base, ended->base, offsetof(struct task_diag_base, state)));
	EXPECT_EQ('X', ended->base->state);
	EXPECT_EQ(0, memcmp(zombie->cred, ended->cred, sizeof(*ended->cred)));
	EXPECT_EQ(zombie->cgroup ? zombie->cgroup->id : 0, ended->cgroup ? ended->cgroup->id : 0);
	EXPECT_EQ(3, ended->sched->nice);
	EXPECT_STREQ("short lived", ended->final->process_comm);
	EXPECT_GE(ended->final->end_time, killed);
	EXPECT_LE(ended->final->end_time, clock_ns(CLOCK_BOOTTIME));

	EXPECT_EQ(usage.ru_maxrss * KIB, *ended->final_rss_peak);
	EXPECT_GE(*ended->final_rss_peak, 15 * MIB);
	EXPECT_EQ(usage.ru_minflt, ended->stat->minor_faults);
	EXPECT_GE(ended->stat->voluntary_switches, 1);
	EXPECT_LE(ended->stat->voluntary_switches, usage.ru_nvcsw);
	EXPECT_GE(ended->sched->runtime, 30 * MSEC);
	EXPECT_EQ(ended->sched->runtime, time_in_record(ended));
	EXPECT_LE(time_in_record(ended), time_in_usage(&usage) + ROUNDING_NS);
	EXPECT_GE(time_in_record(ended), time_in_usage(&usage) * 98 / 100);
	if (zombie->sched_wait)
		EXPECT_LE(ended->sched_wait->wait_time, zombie->sched_wait->wait_time);
}

/*
 * Whether the groups in @endings arrive depends on who ran the exec, and when. endings_test
 * checks those groups.
 */
CASE(record, lacks_the_groups_that_are_not_kept)
{
	uint64_t endings = GROUP(EXIT) | GROUP(IO) | GROUP(CMDLINE);
	uint64_t kept = KEPT | ask(getpid(), GROUP(CGROUP))->groups;
	const struct taskdiag_task *ended;
	pid_t pid;

	REQUIRE(need_exits());
	pid = live_and_exit(NULL, NULL);
	ended = exit_for(exits_for(handle(), TASK_DIAG_DUMP_ALL, EVERY_GROUP), pid);
	ASSERT_NE(NULL, ended);
	EXPECT_EQ(kept, ended->groups & ~endings);
	EXPECT_EQ(EVERY_GROUP & ~kept & ~endings, ended->status->absent & ~endings);
}

CASE(record, comes_once_and_only_after_subscribing)
{
	struct taskdiag *late = taskdiag_open(variant->transport, NULL);
	pid_t first, second;
	struct exited got;

	REQUIRE(need_exits());
	first = live_and_exit(NULL, NULL);
	EXPECT_EQ(NULL, exit_for(exits_for(late, TASK_DIAG_DUMP_ALL, 0), first));
	second = live_and_exit(NULL, NULL);
	/* The handle goes on serving other requests. */
	EXPECT_NE(NULL, ask(1, GROUP(BASE))->base);

	got = exits_for(handle(), TASK_DIAG_DUMP_ALL, 0);
	EXPECT_TRUE(exit_for(got, first) && exit_for(got, second));
	EXPECT_NE(NULL, exit_for(exits_for(late, TASK_DIAG_DUMP_ALL, 0), second));
	EXPECT_EQ(NULL, exit_for(exits_for(handle(), TASK_DIAG_DUMP_ALL, 0), second));
	EXPECT_EQ(0, taskdiag_exits_lost(handle()));
}

static void *spin_as_helper(void *unused)
{
	MUST(!prctl(PR_SET_NAME, "helper"));
	spin_for(20 * MSEC);
	return NULL;
}

/* One thread ends early, and the rest all at once. */
static void live_with_threads(void *count)
{
	pthread_t early;

	MUST(!prctl(PR_SET_NAME, "family") && !pthread_create(&early, NULL, spin_as_helper, NULL));
	pthread_join(early, NULL);
	start_threads((uintptr_t)count);
}

CASE(record, of_a_process_sums_its_threads)
{
	struct taskdiag *threads = taskdiag_open(variant->transport, NULL);
	uint64_t faults = 0, count = 0, helpers = 0, peaks = 0;
	const struct taskdiag_task *process;
	struct exited each;
	pid_t pid;

	REQUIRE(need_exits());
	exits_for(threads, TASK_DIAG_DUMP_ALL_THREAD, 0);
	pid = live_and_exit(live_with_threads, (void *)5);
	process = exit_for(exits_for(handle(), TASK_DIAG_DUMP_ALL, KEPT), pid);
	each = exits_for(threads, TASK_DIAG_DUMP_ALL_THREAD, KEPT);
	ASSERT_NE(NULL, process);

	for (size_t i = 0; i < each.count; i++) {
		if (each.all[i]->tgid != pid)
			continue;
		count++;
		faults += each.all[i]->stat->minor_faults;
		helpers += !strcmp(each.all[i]->base->comm, "helper");
		peaks += !!each.all[i]->final_rss_peak;
		EXPECT_STREQ("family", each.all[i]->final->process_comm);
	}
	EXPECT_EQ(7, count);
	EXPECT_EQ(1, helpers);
	EXPECT_EQ(1, peaks);
	EXPECT_EQ(faults, process->stat->minor_faults);
	EXPECT_GE(time_in_record(process), 20 * MSEC);
	EXPECT_STREQ("family", process->base->comm);
}

static void exit_with_threads(void *unused)
{
	start_threads(6);
}

CASE(ring, threads_that_end_together_make_one_process)
{
	REQUIRE(need_exits());
	for (unsigned int left = population(500); left; left--) {
		pid_t pid = live_and_exit(exit_with_threads, NULL);

		ASSERT_NE(NULL, exit_for(exits_for(handle(), TASK_DIAG_DUMP_ALL, 0), pid));
	}
}

/* The thread that frees the memory reaches the tracepoint long after the others. */
static void have_threads_and_memory(void *unused)
{
	MUST(mmap(NULL, MIB, PROT_READ | PROT_WRITE,
		  MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED);
	start_threads(12);
}

/*
 * Returns a free pid that would collide with @pid in any table that is indexed by the low bits of
 * a pid and has up to 4,096 slots. It is below 32,768, which is the default of pid_max.
 */
static pid_t colliding_pid(pid_t pid)
{
	do {
		pid = (pid + 4096) % 32768;
	} while (!pid || exists(text_of("/proc/%d", pid)));
	return pid;
}

CASE(ring, processes_that_end_together_have_one_record_each)
{
	REQUIRE(need_exits());
	for (unsigned int left = population(300); left; left--) {
		pid_t first = spawn(have_threads_and_memory, NULL), second = colliding_pid(first);
		struct exited got;

		spawn_at(second, have_threads_and_memory, NULL);
		kill(first, SIGKILL);
		reap(second);
		reap(first);
		got = exits_for(handle(), TASK_DIAG_DUMP_ALL, 0);
		ASSERT_TRUE(exit_for(got, first) && exit_for(got, second));
	}
}

static void *do_nothing(void *unused)
{
	return NULL;
}

static void outlive_a_thread(void *unused)
{
	pthread_t thread;

	MUST(!pthread_create(&thread, NULL, do_nothing, NULL) && !pthread_join(thread, NULL));
	MUST(EVENTUALLY(proc_threads(getpid()).count == 1));
}

CASE(ring, a_leader_that_ends_last_has_a_record_of_each_kind)
{
	struct taskdiag *threads = taskdiag_open(TASKDIAG_FILE, NULL);
	const struct taskdiag_task *process, *leader;
	pid_t pid;

	REQUIRE(need_exits());
	exits_for(threads, TASK_DIAG_DUMP_ALL_THREAD, 0);
	pid = live_and_exit(outlive_a_thread, NULL);
	process = exit_for(exits_for(handle(), TASK_DIAG_DUMP_ALL, KEPT), pid);
	leader = exit_for(exits_for(threads, TASK_DIAG_DUMP_ALL_THREAD, KEPT), pid);
	ASSERT_TRUE(process && leader);
	EXPECT_NE(NULL, leader->final_rss_peak);
	EXPECT_LE(time_in_record(leader), process->sched->runtime);
	EXPECT_GE(time_in_record(process), process->sched->runtime);
}

static void be_wanted(void *unused)
{
	MUST(!prctl(PR_SET_NAME, "wanted") && setsid() > 0);
	MUST(!setresuid(OTHER_USER_ID, USER_ID, OTHER_USER_ID));
}

CASE(ring, every_filter_applies)
{
	enum { PIDS, TGIDS, SIDS, UIDS, COMMS, RANGE, PPIDS, STATE, LIVE, KERNEL, COUNT };
	struct taskdiag_request *reqs[COUNT];
	struct taskdiag *tds[COUNT];
	uint32_t wanted, other, parent = getpid();

	REQUIRE(need_exits());
	for (int i = 0; i < COUNT; i++) {
		tds[i] = taskdiag_open(TASKDIAG_FILE, NULL);
		reqs[i] = taskdiag_request_new(TASK_DIAG_DUMP_ALL, 0, 0);
		fetch_exits(tds[i], reqs[i]);
	}
	wanted = live_and_exit(be_wanted, NULL);
	other = live_and_exit(NULL, NULL);
	taskdiag_request_set_ids(reqs[PIDS], TASK_DIAG_REQ_PIDS, &wanted, 1);
	taskdiag_request_set_ids(reqs[TGIDS], TASK_DIAG_REQ_TGIDS, &wanted, 1);
	taskdiag_request_set_ids(reqs[SIDS], TASK_DIAG_REQ_SIDS, &wanted, 1);
	taskdiag_request_set_ids(reqs[UIDS], TASK_DIAG_REQ_UIDS, &(uint32_t){ USER_ID }, 1);
	taskdiag_request_set_comms(reqs[COMMS], &(const char *){ "wanted" }, 1);
	taskdiag_request_set(reqs[RANGE], TASK_DIAG_REQ_PID_MIN, wanted);
	taskdiag_request_set(reqs[RANGE], TASK_DIAG_REQ_PID_MAX, wanted);
	taskdiag_request_set_ids(reqs[PPIDS], TASK_DIAG_REQ_PPIDS, &parent, 1);
	taskdiag_request_set_states(reqs[STATE], "X");
	taskdiag_request_set_states(reqs[LIVE], "RSZ");
	taskdiag_request_set(reqs[KERNEL], TASK_DIAG_REQ_FLAGS, TASK_DIAG_F_KERNEL);

	for (int i = 0; i < COUNT; i++) {
		struct exited got = fetch_exits(tds[i], reqs[i]);

		EXPECT_EQ(i <= STATE, !!exit_for(got, wanted))
			TH_LOG("filter %d", i);
		EXPECT_EQ(i == PPIDS || i == STATE, !!exit_for(got, other))
			TH_LOG("filter %d", i);
	}
}

static void enter_cgroup(void *directory)
{
	join_cgroup(getpid(), directory);
}

CASE(ring, a_cgroup_too_far_above_counts_as_lost)
{
	struct taskdiag_request *req = taskdiag_request_new(TASK_DIAG_DUMP_ALL, 0, 0);
	char *name = "top", *near, *far;
	pid_t inside, outside;
	struct exited got;
	struct stat top;

	REQUIRE(need_exits());
	REQUIRE(need_cgroups());
	ASSERT_EQ(0, stat(make_cgroup(name), &top));
	near = strdup(make_cgroup("top/near"));
	for (int depth = 0; depth < 8; depth++) {
		name = text_of("%s/d", name);
		far = strdup(make_cgroup(name));
	}
	taskdiag_request_set(req, TASK_DIAG_REQ_CGROUP, top.st_ino);

	inside = live_and_exit(enter_cgroup, near);
	outside = live_and_exit(NULL, NULL);
	got = fetch_exits(handle(), req);
	EXPECT_TRUE(exit_for(got, inside) && !exit_for(got, outside));
	EXPECT_EQ(0, taskdiag_exits_lost(handle()));

	live_and_exit(enter_cgroup, far);
	EXPECT_EQ(0, fetch_exits(handle(), req).count);
	EXPECT_EQ(1, taskdiag_exits_lost(handle()));
}

static int fault_once(void *page)
{
	syscall(SYS_madvise, page, 1, MADV_DONTNEED);
	*(char *)page = 1;
	return 0;
}

/* The child shares our CPU and our address space, so that it is quick even under an emulator. */
static void run_brief_process(void)
{
	static char *memory;
	cpu_set_t own = {};
	pid_t pid;

	if (!memory) {
		CPU_SET(sched_getcpu(), &own);
		MUST(!sched_setaffinity(0, sizeof(own), &own));
		memory = mmap(NULL, 2 * STACK_SIZE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	}
	pid = clone(fault_once, memory + 2 * STACK_SIZE,
		    CLONE_VM | CLONE_VFORK | CLONE_FILES | CLONE_FS | SIGCHLD, memory);
	MUST(pid > 0 && waitpid(pid, NULL, 0) == pid);
}

static struct taskdiag_request *own_children(void)
{
	struct taskdiag_request *req = taskdiag_request_new(TASK_DIAG_DUMP_ALL, 0, GROUP(STAT));

	MUST(!taskdiag_request_set_ids(req, TASK_DIAG_REQ_PPIDS, &(uint32_t){ getpid() }, 1));
	return req;
}

/*
 * These tasks do little but exit. programs/exit_time checks the upper bound on their CPU time,
 * under --icount.
 */
CASE(ring, short_tasks_add_up_to_getrusage)
{
	uint64_t total = huge_population(100000), count = 0, faults = 0, time = 0;
	struct taskdiag_request *req = own_children();
	uint64_t start = clock_ns(CLOCK_MONOTONIC);
	const struct taskdiag_task *task;
	struct rusage usage;

	REQUIRE(need_exits());
	for (uint64_t done = 1; done <= total; done++) {
		run_brief_process();
		if (done % 1000)
			continue;
		ASSERT_EQ(0, taskdiag_start_exits(handle(), req));
		for (; taskdiag_next(handle(), &task) > 0; count++) {
			faults += task->stat->minor_faults + task->stat->major_faults;
			time += time_in_record(task);
		}
	}
	getrusage(RUSAGE_CHILDREN, &usage);
	TH_LOG("%ju records with %ju us, of %ju us", (uintmax_t)count, (uintmax_t)time / 1000,
	       (uintmax_t)time_in_usage(&usage) / 1000);
	EXPECT_EQ(total, count);
	EXPECT_EQ(0, taskdiag_exits_lost(handle()));
	EXPECT_GE(faults, total);
	EXPECT_EQ(usage.ru_minflt + usage.ru_majflt, faults);
	EXPECT_GE(time, time_in_usage(&usage) * 98 / 100);
	EXPECT_LE(time, clock_ns(CLOCK_MONOTONIC) - start);
}

CASE(ring, a_slow_reader_is_told_what_it_lost)
{
	const unsigned int total = TASK_DIAG_EXITS_MAX + 500;
	struct exited all;
	uint64_t lost;

	REQUIRE(need_exits());
	for (unsigned int i = 0; i < total; i++)
		run_brief_process();
	all = exits_for(handle(), TASK_DIAG_DUMP_ALL_THREAD, GROUP(BASE));
	lost = taskdiag_exits_lost(handle());

	/* Kernel threads end meanwhile too. */
	EXPECT_GE(all.count + lost, total);
	EXPECT_LE(all.count + lost, total + 100);
	EXPECT_LE(all.count, TASK_DIAG_EXITS_MAX);
	/*
	 * A process takes a second entry in the ring if its CPU time is split between user and
	 * system differently from its thread's.
	 */
	EXPECT_GE(all.count, TASK_DIAG_EXITS_MAX * 95 / 100);
	run_brief_process();
	EXPECT_EQ(1, fetch_exits(handle(), own_children()).count);
	EXPECT_EQ(lost, taskdiag_exits_lost(handle()));
}

static void ask_raw(struct raw *raw, uint32_t strategy, pid_t pid)
{
	struct genlmsghdr *genl = mnl_nlmsg_get_payload(raw_get(raw, strategy, pid, KEPT));

	genl->cmd = TASK_DIAG_CMD_EXITS;
}

CASE(ring, a_reply_that_was_not_read_comes_again)
{
	struct raw *raw = raw_open(TASKDIAG_FILE);
	const struct nlmsghdr *message;
	unsigned int count = 0;

	REQUIRE(need_exits());
	ask_raw(raw, TASK_DIAG_DUMP_ALL, 0);
	mnl_attr_put_u32(raw->request, TASK_DIAG_REQ_PPIDS, getpid());
	ASSERT_EQ(0, raw_exchange(raw));
	for (int i = 0; i < 100; i++)
		run_brief_process();

	/* The short read makes the module fetch some records, but delivers none of them. */
	ASSERT_EQ(0, raw_send(raw));
	EXPECT_EQ(-1, raw_read(raw, raw->buffer, 1));
	ASSERT_EQ(0, raw_send(raw));
	while ((message = raw_next(raw)))
		count += !!raw_attr(message, TASK_DIAG_FINAL);
	EXPECT_EQ(100, count);
}

static bool is_readable(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) == 1;
}

static bool is_quiet_once_read(void)
{
	exits_for(handle(), TASK_DIAG_DUMP_ALL, 0);
	return !is_readable(taskdiag_exits_fd(handle()));
}

static void exit_soon(void *unused)
{
	spawn_ready();
	usleep(200000);
	_exit(EXIT_SUCCESS);
}

CASE(record, wakes_poll_and_epoll)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	int fd = taskdiag_exits_fd(handle()), epoll = epoll_create1(0);

	EXPECT_TRUE(is_readable(fd));
	REQUIRE(need_exits());
	ASSERT_TRUE(EVENTUALLY(is_quiet_once_read()));
	ASSERT_EQ(0, start_dump(handle(), TASK_DIAG_DUMP_ONE, 1, 0, 0));
	EXPECT_TRUE(variant->transport == TASKDIAG_NETLINK || is_readable(fd));

	ASSERT_TRUE(EVENTUALLY(is_quiet_once_read()));
	spawn(exit_soon, NULL);
	EXPECT_EQ(1, poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, A_MINUTE_MS));

	ASSERT_TRUE(EVENTUALLY(is_quiet_once_read()));
	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event));
	spawn(exit_soon, NULL);
	EXPECT_EQ(1, epoll_wait(epoll, &event, 1, A_MINUTE_MS));
}

CASE(record, is_readable_once_its_task_has_been_waited_for)
{
	REQUIRE(need_exits());
	for (int i = 0; i < 20; i++) {
		ASSERT_TRUE(EVENTUALLY(is_quiet_once_read()));
		live_and_exit(NULL, NULL);
		ASSERT_TRUE(is_readable(taskdiag_exits_fd(handle())));
	}
}

/* Returns an edge-triggered epoll on @td, with any initial event already consumed. */
static int watch_edges(struct taskdiag *td)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	int epoll = epoll_create1(0);

	MUST(!epoll_ctl(epoll, EPOLL_CTL_ADD, taskdiag_exits_fd(td), &event));
	MUST(epoll_wait(epoll, &event, 1, 0) >= 0);
	return epoll;
}

static bool has_edge_after_exit(int epoll, int timeout_ms)
{
	live_and_exit(NULL, NULL);
	return epoll_wait(epoll, &(struct epoll_event){}, 1, timeout_ms) == 1;
}

CASE(ring, a_subscriber_has_one_edge_for_each_request)
{
	int epoll = watch_edges(handle());

	REQUIRE(need_exits());
	for (int round = 0; round < 3; round++) {
		/* This also consumes the event that the reply itself caused. */
		ASSERT_TRUE(EVENTUALLY(is_quiet_once_read() &&
				       !epoll_wait(epoll, &(struct epoll_event){}, 1, 0)));
		EXPECT_TRUE(has_edge_after_exit(epoll, A_MINUTE_MS));
		/*
		 * Absorb the wake-up, which can come just after epoll has seen the record by
		 * polling.
		 */
		epoll_wait(epoll, &(struct epoll_event){}, 1, QUIET_MS);
		EXPECT_FALSE(has_edge_after_exit(epoll, QUIET_MS));
	}
}

CASE(ring, only_a_subscriber_has_edges)
{
	struct taskdiag *idle, *refused;

	REQUIRE(need_exits());
	idle = taskdiag_open(TASKDIAG_FILE, NULL);
	mount_proc("hidepid=4");
	refused = taskdiag_open(TASKDIAG_FILE, NULL);
	ASSERT_EQ(EACCES, exits_for(refused, TASK_DIAG_DUMP_ALL, 0).error);
	EXPECT_FALSE(has_edge_after_exit(watch_edges(idle), QUIET_MS));
	EXPECT_FALSE(has_edge_after_exit(watch_edges(refused), QUIET_MS));
}

CASE(ring, refusals_name_their_cause)
{
	struct raw *file = raw_open(TASKDIAG_FILE), *socket = raw_open(TASKDIAG_NETLINK);

	ask_raw(file, TASK_DIAG_DUMP_CHILDREN, 1);
	EXPECT_EQ(EINVAL, raw_send(file));
	raw_finish(file);
	EXPECT_NE(NULL, strstr(file->text, "strategy"));

	ask_raw(file, TASK_DIAG_DUMP_ALL, 0);
	mnl_attr_put_u64(file->request, TASK_DIAG_REQ_PID_NS, 1);
	EXPECT_NE(0, raw_send(file));
	raw_finish(file);
	EXPECT_NE(NULL, strstr(file->text, "TASK_DIAG_REQ_PID_NS"));

	ask_raw(file, TASK_DIAG_DUMP_ALL, 0);
	file->request->nlmsg_flags &= ~NLM_F_DUMP;
	EXPECT_EQ(EOPNOTSUPP, raw_send(file));
	ask_raw(socket, TASK_DIAG_DUMP_ALL, 0);
	EXPECT_EQ(EOPNOTSUPP, raw_exchange(socket));
}

TEST_HARNESS_MAIN
