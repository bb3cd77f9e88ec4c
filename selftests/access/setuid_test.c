// SPDX-License-Identifier: GPL-2.0
/* A target that stops being the caller's, by exec or otherwise, shows nothing after that. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "lib/tasks.h"
#include "lib/raw.h"
#include "lib/sandbox.h"

#define PLAIN	"/tmp/plain"
#define SECRET	"/tmp/secret"

static void install_exec_loop(const char *path, mode_t mode)
{
	int from = open(program_path("exec_loop"), O_RDONLY), to = creat(path, 0700);

	MUST(sendfile(to, from, NULL, INT32_MAX) > 0);
	MUST(!fchmod(to, mode) && !close(to) && !close(from));
}

FIXTURE(setuid) {
	struct raw *raw;
	int progress[2];
};

TRANSPORT_VARIANTS(setuid);

FIXTURE_SETUP(setuid)
{
	mount_tmp();
	install_exec_loop(PLAIN, 0755);
	install_exec_loop(SECRET, 04755);
	become(USER_ID);
	self->raw = raw_open(variant->transport);
	ASSERT_NE(NULL, self->raw);
	ASSERT_EQ(0, pipe2(self->progress, O_CLOEXEC));
}

FIXTURE_TEARDOWN(setuid)
{
	raw_close(self->raw);
}

static bool mentions(const struct nlmsghdr *message, const char *path)
{
	return memmem(message, message->nlmsg_len, path, strlen(path));
}

struct loop {
	int output;
	const char *executor;
};

static void run_loop(void *arg)
{
	struct loop *loop = arg;

	MUST(dup2(loop->output, STDOUT_FILENO) >= 0);
	spawn_ready();
	MUST(!execl(PLAIN, PLAIN, loop->executor, SECRET, NULL));
}

CASE(setuid, image_is_never_seen)
{
	const char *const executors[] = { "leader", "thread" };
	const int wanted_execs = population(30);

	for (int i = 0; i < ARRAY_SIZE(executors); i++) {
		pid_t pid = spawn(run_loop, &(struct loop){ self->progress[1], executors[i] });
		int execs = 0, plain = 0, denied = 0;
		const struct nlmsghdr *message;
		char images[PIPE_BUF];

		for (int dumps = 0; execs < wanted_execs || !plain || !denied; dumps++) {
			mnl_attr_put_u32(raw_get(self->raw, TASK_DIAG_DUMP_ONE, pid,
						 dumps & 2 ? GROUP(EXE) : GROUP(EXE) | GROUP(VMA)),
					 TASK_DIAG_REQ_FLAGS, dumps & 1 ? TASK_DIAG_F_WAIT : 0);
			ASSERT_EQ(0, raw_send(self->raw));
			while ((message = raw_next(self->raw))) {
				ASSERT_FALSE(mentions(message, SECRET));
				plain += mentions(message, PLAIN);
				denied += !!raw_status(message).denied;
			}
			ASSERT_EQ(0, self->raw->error);
			ASSERT_EQ(0, ioctl(self->progress[0], FIONREAD, &execs));
		}
		reap(pid);
		ASSERT_GT(read(self->progress[0], images, sizeof(images)), 1);
		EXPECT_EQ(0, memcmp("ps", images, 2));
	}
}

static int change_output;

static void exec_secret(int signal)
{
	MUST(dup2(change_output, STDOUT_FILENO) >= 0);
	MUST(!execl(SECRET, SECRET, "stay", SECRET, NULL));
}

static void turn_undumpable(int signal)
{
	MUST(!prctl(PR_SET_DUMPABLE, 0));
	MUST(write(change_output, "u", 1) == 1);
}

static void await_change(void *handler)
{
	make_many_mappings(NULL);
	signal(SIGUSR1, handler);
}

CASE(setuid, record_stops_when_the_right_is_lost)
{
	void (*const changes[])(int signal) = { exec_secret, turn_undumpable };

	change_output = self->progress[1];
	for (int i = 0; i < ARRAY_SIZE(changes); i++) {
		pid_t pid = spawn(await_change, changes[i]);
		struct raw *raw = raw_park(variant->transport, pid);
		struct task_diag_status last = {};
		const struct nlmsghdr *message;
		size_t bytes = 0;
		char word;

		ASSERT_EQ(0, kill(pid, SIGUSR1));
		ASSERT_EQ(1, read(self->progress[0], &word, 1));
		while ((message = raw_next(raw))) {
			EXPECT_FALSE(mentions(message, SECRET) || mentions(message, "[stack]"));
			bytes += message->nlmsg_len;
			last = raw_status(message);
		}
		EXPECT_EQ(0, raw->error);
		EXPECT_LT(bytes, MANY_MAPPINGS * sizeof(struct task_diag_smaps) / 2);
		EXPECT_EQ(GROUP(VMA) | GROUP(VMA_STAT), last.cut);
		EXPECT_EQ(0, last.flags);
		reap(pid);
	}
}

TEST_HARNESS_MAIN
