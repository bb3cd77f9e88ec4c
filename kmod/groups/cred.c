// SPDX-License-Identifier: GPL-2.0
/* What a task may do: CRED, GROUPS and SECCOMP. */
#include <linux/seccomp.h>

#include "groups.h"

/* The initial namespace maps every id to itself, which spares a search. */
static u32 uid_in(struct user_namespace *ns, kuid_t uid)
{
	return ns == &init_user_ns ? __kuid_val(uid) : from_kuid_munged(ns, uid);
}

static u32 gid_in(struct user_namespace *ns, kgid_t gid)
{
	return ns == &init_user_ns ? __kgid_val(gid) : from_kgid_munged(ns, gid);
}

int td_fill_cred(struct td_fill_ctx *ctx)
{
	const struct cred *from = __task_cred(ctx->task);
	struct user_namespace *ns = ctx->view->user_ns;
	struct task_diag_cred cred = {
		.uid = uid_in(ns, from->uid),
		.euid = uid_in(ns, from->euid),
		.suid = uid_in(ns, from->suid),
		.fsuid = uid_in(ns, from->fsuid),
		.gid = gid_in(ns, from->gid),
		.egid = gid_in(ns, from->egid),
		.sgid = gid_in(ns, from->sgid),
		.fsgid = gid_in(ns, from->fsgid),
		.cap_inheritable = td_cap_bits(from->cap_inheritable),
		.cap_permitted = td_cap_bits(from->cap_permitted),
		.cap_effective = td_cap_bits(from->cap_effective),
		.cap_bounding = td_cap_bits(from->cap_bset),
		.cap_ambient = td_cap_bits(from->cap_ambient),
	};

	return td_put_fixed(ctx, TASK_DIAG_CRED, cred);
}

/* A list never changes once it is in use, so holding it makes the pieces agree. */
int td_fill_gids(struct td_fill_ctx *ctx)
{
	struct td_resume *resume = &ctx->resume;
	size_t left, count;
	u32 *to;

	if (!resume->gids) {
		rcu_read_lock();
		resume->gids = get_group_info(__task_cred(ctx->task)->group_info);
		rcu_read_unlock();
	}

	left = resume->gids->ngroups - resume->pos;
	count = min(left, td_payload_room(&ctx->buf) / sizeof(*to));
	if (!td_fits(&ctx->buf, count * sizeof(*to)))
		return -EMSGSIZE;
	to = td_append(&ctx->buf, TASK_DIAG_GROUPS, count * sizeof(*to));
	for (left -= count; count; count--)
		*to++ = gid_in(ctx->view->user_ns, resume->gids->gid[resume->pos++]);
	return left ? -EMSGSIZE : 0;
}

int td_fill_seccomp(struct td_fill_ctx *ctx)
{
	struct task_diag_seccomp seccomp = { .no_new_privs = task_no_new_privs(ctx->task) };
	int err = td_put_fixed(ctx, TASK_DIAG_SECCOMP, seccomp);

#ifdef CONFIG_SECCOMP
	err = err ?: td_put_fixed(ctx, TASK_DIAG_SECCOMP_MODE, (u32)ctx->task->seccomp.mode);
#endif
#ifdef CONFIG_SECCOMP_FILTER
	err = err ?: td_put_fixed(ctx, TASK_DIAG_SECCOMP_FILTERS,
				  (u32)atomic_read(&ctx->task->seccomp.filter_count));
#endif
	return err;
}
