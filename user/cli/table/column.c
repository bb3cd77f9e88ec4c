// SPDX-License-Identifier: GPL-2.0
#include "cli/core/host.h"
#include "column.h"

void context_init(struct context *context, struct session *session)
{
	*context = (struct context){
		.session = session,
		.uptime_ticks = since_boot() / NSEC_PER_TICK,
		.now = time(NULL),
		.boot = boot_time(),
	};
}

void context_free(struct context *context)
{
	free(context->args.data);
	free(context->exe.data);
	free(context->cgroup.data);
	free(context->cpus.data);
}

const struct column *resolve_alias(const struct column *column)
{
	while (!column->get)
		column--;
	return column;
}

bool lacks_groups(const struct taskdiag_task *task, uint64_t groups, struct value *value)
{
	/* Having no address space is a size of 0, and missing arguments have a stand-in. */
	uint64_t handled = (task->status->absent & (GROUP(MEM) | GROUP(MEM_STAT))) | GROUP(CMDLINE);
	uint64_t lacking = groups & ~task->groups & ~handled;

	if (lacking)
		set_missing(value, missing_reason(task, lacking));
	return lacking;
}
