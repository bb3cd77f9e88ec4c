// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "target.h"
#include "values.h"

#define PATIENCE	(60 * NSEC_PER_SEC)
#define POLL_US		2000
#define SHOWN_BYTES	120
#define COMPONENT_LEN	200

static struct undo_log *undo_log;
static struct taskdiag *td;
static int proc;

void defer(void (*action)(const char *name, const char *text), const char *name, const char *text)
{
	struct undo *undo = &undo_log->entries[undo_log->count];

	MUST(undo_log->count < ARRAY_SIZE(undo_log->entries));
	undo->action = action;
	snprintf(undo->name, sizeof(undo->name), "%s", name);
	snprintf(undo->text, sizeof(undo->text), "%s", text);
	undo_log->count++;
}

static void remove_directory(const char *path, const char *unused)
{
	MUST(!rmdir(path));
}

static void enter_scratch(void)
{
	char path[] = "/tmp/task_diag.XXXXXX";

	MUST(mkdtemp(path));
	defer(remove_directory, path, "");
	MUST(!unshare(CLONE_NEWNS));
	MUST(!mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	MUST(!mount("scratch", path, "tmpfs", 0, NULL));
	MUST(!chdir(path));
}

void values_begin(struct undo_log *log, enum taskdiag_transport transport, uid_t uid)
{
	undo_log = log;
	setvbuf(stdout, NULL, _IOLBF, 0);

	/* A case may inspect itself: the oracle must not map and unmap as it reads. */
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);

	enter_scratch();
	become(uid);
	accept_remote_calls();
	proc = procfs_open(NULL);
	td = taskdiag_open(transport, NULL);
	MUST(proc >= 0 && td);
}

void values_end(const struct undo_log *log)
{
	for (int i = log->count - 1; i >= 0; i--)
		log->entries[i].action(log->entries[i].name, log->entries[i].text);
}

struct taskdiag *handle(void)
{
	return td;
}

const struct taskdiag_task *ask(pid_t pid, uint64_t groups)
{
	const struct taskdiag_task *task = query_one(td, pid, groups, TASK_DIAG_F_WAIT);

	MUST(task);
	return task;
}

const struct taskdiag_task *ask_thread(pid_t tid, uint64_t groups)
{
	const struct taskdiag_task *task;

	task = query_one(td, tid, groups, TASK_DIAG_F_WAIT | TASK_DIAG_F_THREADS);
	MUST(task);
	return task;
}

bool agrees(pid_t pid, uint64_t groups)
{
	return !procfs_check(proc, td, pid, groups, 0, procfs_report_tap, NULL);
}

bool thread_agrees(pid_t tid, uint64_t groups)
{
	return !procfs_check(proc, td, tid, groups, TASK_DIAG_F_THREADS, procfs_report_tap, NULL);
}

const struct procfs_task *oracle(pid_t tid, uint64_t groups)
{
	const struct procfs_task *reading = procfs_read(proc, tid, groups, TASK_DIAG_F_THREADS);

	MUST(reading);
	return reading;
}

bool bytes_are(struct taskdiag_bytes got, const void *want, size_t len)
{
	if (got.len == len && (!len || !memcmp(got.data, want, len)))
		return true;
	printf("# got %zu bytes, for %zu: \"", got.len, len);
	for (size_t i = 0; i < got.len && i < SHOWN_BYTES; i++) {
		unsigned char byte = got.data[i];

		printf(byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
	}
	puts("\"");
	return false;
}

bool text_is(struct taskdiag_bytes got, const char *want)
{
	return bytes_are(got, want, strlen(want));
}

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	MUST(!clock_gettime(clock, &now));
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

bool poll_again(uint64_t since)
{
	usleep(POLL_US);
	return clock_ns(CLOCK_MONOTONIC) - since < PATIENCE;
}

char *text_of(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	MUST(vasprintf(&text, format, args) >= 0);
	va_end(args);
	return text;
}

bool exists(const char *path)
{
	return !access(path, F_OK);
}

const char *contents(const char *path)
{
	static char text[8192];
	int fd = open(path, O_RDONLY);
	ssize_t len = read(fd, text, sizeof(text) - 1);

	MUST(len >= 0);
	close(fd);
	text[len] = '\0';
	return text;
}

static void restore(const char *path, const char *value)
{
	MUST(!write_file(path, "%s", value));
}

bool tune(const char *path, const char *value)
{
	const char *old;

	if (!exists(path))
		return false;
	old = contents(path);
	/* A file of choices shows the current one in brackets. */
	if (strchr(old, '[')) {
		old = strchr(old, '[') + 1;
		old = strndupa(old, strcspn(old, "]"));
	}
	defer(restore, path, old);
	MUST(!write_file(path, "%s", value));
	return true;
}

const char *here(const char *name)
{
	return text_of("%s/%s", get_current_dir_name(), name);
}

const char *descend_to_length(size_t len)
{
	char *path = get_current_dir_name();

	MUST(path);
	while (strlen(path) < len) {
		size_t room = len - strlen(path) - 1;
		char name[NAME_MAX + 1] = "";

		memset(name, 'd', room <= NAME_MAX ? room : COMPONENT_LEN);
		MUST(!mkdir(name, 0755) && !chdir(name));
		path = text_of("%s/%s", path, name);
	}
	return path;
}
