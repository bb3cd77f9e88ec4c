// SPDX-License-Identifier: GPL-2.0
/* BASE, TTY and EXIT: who a task is, and how it ended. States are in group_wait_test.c. */
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "kselftest_harness.h"
#include "lib/target.h"
#include "lib/tasks.h"
#include "lib/values.h"

VALUES_FIXTURE(base, CALLER_VARIANTS)
VALUES_FIXTURE(base_root, TRANSPORT_VARIANTS)

static void start_session(void *unused)
{
	MUST(setsid() > 0);
}

static void start_group(void *unused)
{
	MUST(!setpgid(0, 0));
}

static void set_name(void *name)
{
	MUST(!prctl(PR_SET_NAME, name));
}

CASE(base, parent_group_and_session)
{
	pid_t session = spawn(start_session, NULL);
	pid_t group = add_child(session), parent, pid;
	const struct taskdiag_task *task;

	run_in(group, start_group, NULL);
	parent = add_child(group);
	pid = add_child(add_thread(parent));

	task = ask(pid, GROUP(BASE));
	EXPECT_EQ(pid, task->pid);
	EXPECT_EQ(pid, task->tgid);
	EXPECT_EQ(parent, task->base->ppid);
	EXPECT_EQ(group, task->base->pgid);
	EXPECT_EQ(session, task->base->sid);
	EXPECT_EQ(0, task->base->tracer);
	EXPECT_EQ(0, task->base->flags);
	EXPECT_TRUE(agrees(pid, GROUP(BASE)));
}

CASE(base, init_has_no_parent)
{
	EXPECT_EQ(0, ask(1, GROUP(BASE))->base->ppid);
	EXPECT_TRUE(agrees(1, GROUP(BASE)));
}

static void seize(void *pid)
{
	MUST(!ptrace(PTRACE_SEIZE, *(pid_t *)pid, 0, 0));
}

CASE(base, tracer_is_a_thread_and_not_the_parent)
{
	pid_t parent = spawn(NULL, NULL), pid = add_child(parent);
	pid_t tracer = spawn_thread(seize, &pid);
	const struct task_diag_base *base = ask(pid, GROUP(BASE))->base;

	EXPECT_EQ(tracer, base->tracer);
	EXPECT_EQ(parent, base->ppid);
	EXPECT_TRUE(agrees(pid, GROUP(BASE)));
}

CASE(base, names_are_padded_bytes)
{
	static const char names[][TASK_DIAG_COMM_LEN] = {
		"fifteen-bytes-x", "x", "", ") R 1 (", "a\nb\\n\t\033[2J", "\xff\xfe\xe2\x82",
		"9 bytes!\x80", "8 bytes\x01", "7 bytes",
	};
	pid_t pid = spawn(NULL, NULL);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct taskdiag_bytes comm = { .len = TASK_DIAG_COMM_LEN };

		run_in(pid, set_name, (void *)names[i]);
		comm.data = ask(pid, GROUP(BASE))->base->comm;
		EXPECT_TRUE(bytes_are(comm, names[i], TASK_DIAG_COMM_LEN));
		EXPECT_TRUE(agrees(pid, GROUP(BASE)));
	}
}

CASE(base, a_thread_has_its_own_name)
{
	pid_t pid = spawn(set_name, "leader"), tid = add_thread(pid);
	const struct taskdiag_task *task;

	run_in(tid, set_name, "worker");
	task = ask_thread(tid, GROUP(BASE));
	EXPECT_EQ(tid, task->pid);
	EXPECT_EQ(pid, task->tgid);
	EXPECT_EQ(getpid(), task->base->ppid);
	EXPECT_STREQ("worker", task->base->comm);
	EXPECT_STREQ("leader", ask(pid, GROUP(BASE))->base->comm);
}

CASE(base, a_name_does_not_make_a_kernel_thread)
{
	pid_t pid = spawn(set_name, "kworker/0:1");
	const struct taskdiag_task *task = ask(pid, GROUP(BASE) | GROUP(CMDLINE));

	EXPECT_STREQ("kworker/0:1", task->base->comm);
	EXPECT_EQ(0, task->base->flags);
	EXPECT_EQ(NULL, task->kthread_name.data);
}

CASE(base, start_time_counts_from_boot)
{
	uint64_t before = clock_ns(CLOCK_BOOTTIME);
	pid_t pid = spawn(NULL, NULL);
	uint64_t between = clock_ns(CLOCK_BOOTTIME);
	pid_t tid = add_thread(pid);
	uint64_t after = clock_ns(CLOCK_BOOTTIME);

	EXPECT_LE(before, ask(pid, GROUP(BASE))->base->start_time);
	EXPECT_GE(between, ask(pid, GROUP(BASE))->base->start_time);
	EXPECT_LE(between, ask_thread(tid, GROUP(BASE))->base->start_time);
	EXPECT_GE(after, ask_thread(tid, GROUP(BASE))->base->start_time);
}

CASE(base_root, a_reused_pid_has_a_later_start_time)
{
	pid_t pid = spawn(NULL, NULL);
	uint64_t first = ask(pid, GROUP(BASE))->base->start_time;

	reap(pid);
	spawn_at(pid, NULL, NULL);
	EXPECT_LT(first, ask(pid, GROUP(BASE))->base->start_time);
	reap(pid);
}

static void step_wall_clock(const char *seconds, const char *unused)
{
	struct timespec now;

	MUST(!clock_gettime(CLOCK_REALTIME, &now));
	now.tv_sec += atoi(seconds);
	MUST(!clock_settime(CLOCK_REALTIME, &now));
}

CASE(base_root, start_time_ignores_the_wall_clock)
{
	pid_t pid = spawn(NULL, NULL);
	uint64_t start_time = ask(pid, GROUP(BASE))->base->start_time;

	step_wall_clock("3600", "");
	defer(step_wall_clock, "-3600", "");
	EXPECT_EQ(start_time, ask(pid, GROUP(BASE))->base->start_time);
}

CASE(base, no_terminal)
{
	pid_t pid = spawn(start_session, NULL);
	const struct task_diag_tty *tty = ask(pid, GROUP(TTY))->tty;

	EXPECT_EQ(0, tty->dev_major);
	EXPECT_EQ(0, tty->dev_minor);
	EXPECT_EQ(-1, tty->pgid);
	EXPECT_TRUE(agrees(pid, GROUP(TTY)));
}

static void log_in(void *terminal)
{
	MUST(setsid() > 0 && open(terminal, O_RDWR) >= 0);
}

static void take_foreground(void *unused)
{
	signal(SIGTTOU, SIG_IGN);
	MUST(!setpgid(0, 0) && !tcsetpgrp(open("/dev/tty", O_RDWR), getpid()));
}

CASE(base, terminal_and_foreground_group)
{
	const struct task_diag_tty *tty;
	struct stat terminal;
	pid_t shell, job;
	int master;

	/* Skip the first terminal: its minor is 0, which an unfilled field would match too. */
	MUST(posix_openpt(O_RDWR | O_NOCTTY) >= 0);
	master = posix_openpt(O_RDWR | O_NOCTTY);
	MUST(!unlockpt(master) && !stat(ptsname(master), &terminal));
	shell = spawn(log_in, ptsname(master));
	job = add_child(shell);

	tty = ask(job, GROUP(TTY))->tty;
	EXPECT_EQ(major(terminal.st_rdev), tty->dev_major);
	EXPECT_EQ(minor(terminal.st_rdev), tty->dev_minor);
	EXPECT_EQ(shell, tty->pgid);

	run_in(job, take_foreground, NULL);
	EXPECT_EQ(job, ask(shell, GROUP(TTY))->tty->pgid);
	EXPECT_TRUE(agrees(shell, GROUP(TTY)));
}

static void exit_with_42(void *unused)
{
	_exit(42);
}

CASE(base, exit_status)
{
	pid_t pid = spawn(NULL, NULL);

	EXPECT_EQ(0, ask(pid, GROUP(EXIT))->exit->code);
	start_in(pid, exit_with_42, NULL);
	await_state(pid, 'Z');
	EXPECT_EQ(W_EXITCODE(42, 0), ask(pid, GROUP(EXIT))->exit->code);
	EXPECT_TRUE(agrees(pid, GROUP(EXIT)));
}

CASE(base, fatal_signal)
{
	pid_t pid = spawn(NULL, NULL);

	make_zombie(pid);
	EXPECT_EQ(W_EXITCODE(0, SIGKILL), ask(pid, GROUP(EXIT))->exit->code);
	EXPECT_TRUE(agrees(pid, GROUP(EXIT)));
}

CASE(base, exit_status_of_a_process_that_outlived_its_leader)
{
	pid_t pid = spawn(NULL, NULL), tid = add_thread(pid);
	siginfo_t info;

	end_thread(pid);
	start_in(tid, exit_with_42, NULL);
	MUST(!waitid(P_PID, pid, &info, WEXITED | WNOWAIT));
	EXPECT_EQ(W_EXITCODE(42, 0), ask(pid, GROUP(EXIT))->exit->code);
	EXPECT_TRUE(agrees(pid, GROUP(EXIT)));
	/*
	 * The leader's own exit code stays 0 on older kernels. On newer kernels it becomes the
	 * exit code of the process.
	 */
	EXPECT_TRUE(thread_agrees(pid, GROUP(EXIT)));
}

TEST_HARNESS_MAIN
