// SPDX-License-Identifier: GPL-2.0
/* What libtaskdiag adds to the protocol: reopening, restarting, joining and refusing. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "lib/cast.h"
#include "lib/ids.h"
#include "lib/sandbox.h"

#define EXPECT_FAILURE(error, call)	do {					\
	EXPECT_EQ(-1, call);							\
	EXPECT_EQ(error, errno);						\
} while (0)

FIXTURE(library) {
	struct taskdiag *td;
};

TRANSPORT_VARIANTS(library);

FIXTURE_SETUP(library)
{
	self->td = taskdiag_open(variant->transport, NULL);
	ASSERT_NE(NULL, self->td);
}

FIXTURE_TEARDOWN(library)
{
	taskdiag_close(self->td);
}

/* Leaves more unread than the library's buffer holds. */
static pid_t begin_long_dump(struct taskdiag *td)
{
	pid_t target = spawn(make_many_mappings, NULL);
	const struct taskdiag_task *part;

	MUST(!start_dump(td, TASK_DIAG_DUMP_ONE, target, GROUP(VMA_STAT), TASK_DIAG_F_WAIT));
	MUST(taskdiag_next_part(td, &part) == 1);
	return target;
}

CASE(library, nothing_to_read_outside_a_dump)
{
	const struct taskdiag_task *task;

	EXPECT_EQ(0, taskdiag_next(self->td, &task));
	EXPECT_IDS(IDS(1), dump_ids(self->td, TASK_DIAG_DUMP_ONE, 1, 0));
	EXPECT_EQ(0, taskdiag_next(self->td, &task));
	EXPECT_EQ(0, taskdiag_next_part(self->td, &task));
}

CASE(library, another_file_is_not_taken_for_the_view)
{
	const char * const paths[] = {
		"/dev/null", "/proc/self/comm", text_of("/proc/self/fd/%d", memfd_create("", 0)),
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		EXPECT_EQ(NULL, taskdiag_open(variant->transport, paths[i]));
		EXPECT_EQ(ENODEV, errno);
	}
}

CASE(library, info_ends_a_dump)
{
	const struct taskdiag_task *task;
	const struct taskdiag_info *info;

	begin_long_dump(self->td);
	info = taskdiag_info(self->td);
	ASSERT_NE(NULL, info);
	EXPECT_EQ(EVERY_GROUP, info->groups);
	EXPECT_TRUE(info->strategies & TASK_DIAG_BIT(TASK_DIAG_DUMP_DESCENDANTS));
	EXPECT_TRUE(info->req_attrs & TASK_DIAG_BIT(TASK_DIAG_REQ_STATES));
	EXPECT_TRUE(info->req_flags & TASK_DIAG_F_WAIT);
	EXPECT_EQ(-1, taskdiag_next(self->td, &task));
	EXPECT_EQ(ECANCELED, errno);
	EXPECT_IDS(IDS(1), dump_ids(self->td, TASK_DIAG_DUMP_ONE, 1, 0));
}

CASE(library, restarts_in_mid_record)
{
	const struct taskdiag_task *task;

	begin_long_dump(self->td);
	task = query_one(self->td, 1, GROUP(BASE), 0);
	ASSERT_NE(NULL, task);
	EXPECT_EQ(1, task->pid);
	EXPECT_EQ(GROUP(BASE), task->groups);
	EXPECT_EQ(0, task->nr_vmas);
	EXPECT_EQ(0, taskdiag_next(self->td, &task));
}

CASE(library, parts_add_up_to_the_whole)
{
	pid_t target = spawn(make_many_mappings, NULL);
	size_t whole, sum = 0, parts = 0, continuing = 0;
	const struct taskdiag_task *task;

	task = query_one(self->td, target, GROUP(VMA), 0);
	ASSERT_NE(NULL, task);
	whole = task->nr_vmas;
	EXPECT_GE(whole, MANY_MAPPINGS);
	EXPECT_EQ(0, task->status->flags);

	ASSERT_EQ(0, start_dump(self->td, TASK_DIAG_DUMP_ONE, target, GROUP(VMA), 0));
	for (; taskdiag_next_part(self->td, &task) > 0; parts++) {
		sum += task->nr_vmas;
		continuing += task->status->flags == TASK_DIAG_STATUS_CONTINUES;
	}
	EXPECT_EQ(whole, sum);
	EXPECT_GT(parts, 1);
	EXPECT_EQ(parts - 1, continuing);
}

CASE(library, refusal_comes_from_start_with_its_text)
{
	const struct taskdiag_task *task;

	EXPECT_FAILURE(EINVAL, start_dump(self->td, TASK_DIAG_DUMP_ALL, 0, TASK_DIAG_BIT(63), 0));
	EXPECT_NE(NULL, strstr(taskdiag_error(self->td), "group"));
	EXPECT_FAILURE(EINVAL, taskdiag_next(self->td, &task));
	EXPECT_FAILURE(ESRCH, start_dump(self->td, TASK_DIAG_DUMP_ONE, INT32_MAX, 0, 0));
	EXPECT_IDS(IDS(1), dump_ids(self->td, TASK_DIAG_DUMP_ONE, 1, 0));
}

CASE(library, reopens_after_fork_and_spares_the_parents_dump)
{
	const struct taskdiag_task *part;
	size_t mappings = 0;
	int ret;

	begin_long_dump(self->td);
	IN_CHILD {
		EXPECT_IDS(IDS(1), dump_ids(self->td, TASK_DIAG_DUMP_ONE, 1, 0));
	}
	while ((ret = taskdiag_next_part(self->td, &part)) > 0)
		mappings += part->nr_vmas;
	EXPECT_EQ(0, ret);
	/* Only the first message was read before. */
	EXPECT_GT(mappings, MANY_MAPPINGS - TASK_DIAG_MESSAGE_MAX / sizeof(struct task_diag_smaps));
}

CASE(library, reopens_after_setuid_with_the_new_rights)
{
	const struct taskdiag_task *task = query_one(self->td, 1, GROUP(NS), TASK_DIAG_F_WAIT);

	ASSERT_NE(NULL, task);
	EXPECT_EQ(GROUP(NS), task->groups);
	become(USER_ID);
	task = query_one(self->td, 1, GROUP(NS), TASK_DIAG_F_WAIT);
	ASSERT_NE(NULL, task);
	EXPECT_EQ(GROUP(NS), task->status->denied);
}

CASE(library, setuid_in_mid_dump_is_an_error)
{
	begin_long_dump(self->td);
	become(USER_ID);
	EXPECT_IDS(REFUSED(EPERM), read_ids(self->td));
	EXPECT_IDS(IDS(1), dump_ids(self->td, TASK_DIAG_DUMP_ONE, 1, 0));
}

CASE(library, request_can_be_changed_and_sent_again)
{
	struct taskdiag_request *req = taskdiag_request_new(TASK_DIAG_DUMP_ONE, 1, 0);

	EXPECT_IDS(IDS(1), request_ids(self->td, req));
	EXPECT_IDS(IDS(1), request_ids(self->td, req));
	ASSERT_EQ(0, taskdiag_request_set(req, TASK_DIAG_REQ_PID, getpid()));
	EXPECT_IDS(IDS(getpid()), request_ids(self->td, req));
	taskdiag_request_free(req);
}

CASE(library, counts_its_system_calls)
{
	uint64_t before = taskdiag_syscalls(self->td);

	EXPECT_IDS(IDS(1), dump_ids(self->td, TASK_DIAG_DUMP_ONE, 1, 0));
	/* A request and its reply, whose end netlink may send apart. */
	EXPECT_GE(taskdiag_syscalls(self->td) - before, 2);
	EXPECT_LE(taskdiag_syscalls(self->td) - before, 3);
}

CASE(library, leaks_no_descriptor)
{
	int first = dup(STDERR_FILENO);
	struct taskdiag *td;

	close(first);
	EXPECT_EQ(NULL, taskdiag_open(variant->transport, "/proc/no-such-file"));
	EXPECT_EQ(ENOENT, errno);

	td = taskdiag_open(variant->transport, NULL);
	EXPECT_EQ(FD_CLOEXEC, fcntl(first, F_GETFD));
	become(USER_ID);
	EXPECT_IDS(IDS(1), dump_ids(td, TASK_DIAG_DUMP_ONE, 1, 0));
	taskdiag_close(td);
	for (int fd = first; fd < first + 4; fd++)
		EXPECT_FAILURE(EBADF, fcntl(fd, F_GETFD));
}

TEST(unknown_transport)
{
	EXPECT_EQ(NULL, taskdiag_open(TASKDIAG_NETLINK + 1, NULL));
	EXPECT_EQ(EINVAL, errno);
}

TEST(setters_refuse_what_cannot_be_sent)
{
	struct taskdiag_request *req = taskdiag_request_new(TASK_DIAG_DUMP_ALL, 0, 0);
	const char *names[TASK_DIAG_COMMS_MAX + 1] = { [0 ... TASK_DIAG_COMMS_MAX] = "name" };
	const uint32_t ids[TASK_DIAG_IDS_MAX + 1] = {};

	EXPECT_FAILURE(EINVAL, taskdiag_request_set(req, TASK_DIAG_REQ_PIDS, 1));
	EXPECT_FAILURE(EINVAL, taskdiag_request_set(req, TASK_DIAG_REQ_ATTR_MAX + 1, 1));
	EXPECT_FAILURE(ERANGE, taskdiag_request_set(req, TASK_DIAG_REQ_PID, 1ULL << 32));
	EXPECT_FAILURE(EINVAL, taskdiag_request_set_ids(req, TASK_DIAG_REQ_PID, ids, 1));
	EXPECT_FAILURE(E2BIG,
		       taskdiag_request_set_ids(req, TASK_DIAG_REQ_UIDS, ids, ARRAY_SIZE(ids)));
	EXPECT_FAILURE(E2BIG, taskdiag_request_set_comms(req, names, ARRAY_SIZE(names)));
	taskdiag_request_free(req);
}

TEST(names_of_groups_and_strategies)
{
	for (int group = 0; group <= TASK_DIAG_GROUP_MAX; group++)
		EXPECT_NE(NULL, taskdiag_group_name(group));
	EXPECT_STREQ("vma_stat", taskdiag_group_name(TASK_DIAG_VMA_STAT));
	EXPECT_EQ(NULL, taskdiag_group_name(TASK_DIAG_GROUP_MAX + 1));
	EXPECT_STREQ("all_thread", taskdiag_strategy_name(TASK_DIAG_DUMP_ALL_THREAD));
	EXPECT_EQ(NULL, taskdiag_strategy_name(TASK_DIAG_STRATEGY_MAX + 1));
}

TEST_HARNESS_MAIN
