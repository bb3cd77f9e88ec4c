// SPDX-License-Identifier: GPL-2.0
/* Where a task sleeps: WCHAN, SYSCALL and STACK. */
#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <linux/ptrace.h>
#include <linux/stacktrace.h>

#include <asm/syscall.h>

#include "access/proc_open.h"
#include "groups.h"

#define NR_ARGS		6

static ssize_t read_file(struct td_fill_ctx *ctx, enum td_file file)
{
	if (!td_file_exists(file))
		return -ENODATA;
	return td_dir_read(ctx->dir, file, ctx->scratch, TD_SCRATCH_SIZE);
}

#if TD_CAN_UNWIND
static_assert(TD_SCRATCH_SIZE >= KSYM_SYMBOL_LEN);

/* The first caller outside the scheduler, or 0. pi_lock keeps the task from waking. */
static unsigned long sleep_address(struct task_struct *task)
{
	unsigned long address = 0;
	unsigned int state;

	raw_spin_lock_irq(&task->pi_lock);
	state = READ_ONCE(task->__state);
	smp_rmb();	/* as a wake-up does, read ->on_rq after the state */
	if (state != TASK_RUNNING && state != TASK_WAKING && !READ_ONCE(task->on_rq))
		stack_trace_save_tsk(task, &address, 1, 0);
	raw_spin_unlock_irq(&task->pi_lock);
	return address;
}

/*
 * With a BPF program attached to a function of the scheduler, the first caller outside it
 * is a trampoline. procfs names only the code of the kernel and its modules, and nothing
 * exported tells that from the rest. But only a trampoline has a number after this prefix.
 */
static bool is_bpf_trampoline(const char *name)
{
	size_t len = str_has_prefix(name, "bpf_trampoline_");

	return len && isdigit(name[len]);
}

int td_fill_wchan(struct td_fill_ctx *ctx)
{
	unsigned long address = task_is_running(ctx->task) ? 0 : sleep_address(ctx->task);
	char *name = ctx->scratch;

	if (!address)
		return -ENODATA;
	sprint_symbol_no_offset(name, address);
	/* An address without a symbol is printed as a number, which must not get out. */
	if (str_has_prefix(name, "0x") || is_bpf_trampoline(name))
		return -ENODATA;
	/* procfs leaves out the name of a module, which follows a space. */
	return td_put(&ctx->buf, TASK_DIAG_WCHAN, name, strchrnul(name, ' ') - name);
}
#else
/* procfs prints a name or "0", never an address. */
int td_fill_wchan(struct td_fill_ctx *ctx)
{
	ssize_t len = task_is_running(ctx->task) ? -ENODATA : read_file(ctx, TD_FILE_WCHAN);

	if (len < 0)
		return len;
	if (!strcmp(ctx->scratch, "0"))
		return -ENODATA;
	return td_put(&ctx->buf, TASK_DIAG_WCHAN, ctx->scratch, len);
}
#endif

/*
 * This needs the right to attach, which only procfs can judge. Its file reads
 * "running", "NR SP PC", or "NR ARG1 ... ARG6 SP PC".
 */
int td_fill_syscall(struct td_fill_ctx *ctx)
{
	struct task_diag_syscall syscall = {};
	u64 words[NR_ARGS + 2];
	ssize_t len;
	int count;

	if (td_room(&ctx->buf) < nla_total_size(sizeof(syscall)) + nla_total_size(sizeof(words)))
		return -EMSGSIZE;
	if (td_is_kthread(ctx->task))
		return -ENODATA;
	len = read_file(ctx, TD_FILE_SYSCALL);
	if (len < 0)
		return len;

	count = sscanf(ctx->scratch, "%d %llx %llx %llx %llx %llx %llx %llx %llx", &syscall.nr,
		       &words[0], &words[1], &words[2], &words[3], &words[4], &words[5],
		       &words[6], &words[7]) - 1;
	if (count != 2 && count != NR_ARGS + 2)
		return -ENODATA;

	syscall.sp = words[count - 2];
	syscall.pc = words[count - 1];
	syscall.arch = syscall_get_arch(ctx->task);
	td_put_value(&ctx->buf, TASK_DIAG_SYSCALL, syscall);
	if (count == 2)
		return 0;
	return td_put(&ctx->buf, TASK_DIAG_SYSCALL_ARGS, words, NR_ARGS * sizeof(*words));
}

/* Takes the "[<0>] " off each line of @text, and drops a last line that is cut. */
static size_t strip_addresses(char *text)
{
	char *to = text, *line, *end;

	for (line = text; (end = strchr(line, '\n')); line = end + 1) {
		const char *space = memchr(line, ' ', end - line);

		if (!space)
			continue;
		memmove(to, space + 1, end - space);
		to += end - space;
	}
	return to - text;
}

/* This too needs the right to attach. The stack of a running task would be noise. */
int td_fill_stack(struct td_fill_ctx *ctx)
{
	ssize_t len;
	size_t kept;

	if (td_file_exists(TD_FILE_STACK) && !td_might_see_stacks())
		return -EACCES;
	if (task_is_running(ctx->task))
		return -ENODATA;
	/* Unwinding is dear, so it must not be done twice for want of room. */
	if (!td_fits(&ctx->buf, TD_SCRATCH_SIZE))
		return -EMSGSIZE;

	len = read_file(ctx, TD_FILE_STACK);
	if (len < 0)
		return len;
	kept = strip_addresses(ctx->scratch);
	if (!kept)
		return -ENODATA;
	td_put(&ctx->buf, TASK_DIAG_STACK, ctx->scratch, kept);
	return len == TD_SCRATCH_SIZE - 1 ? -ESTALE : 0;
}
