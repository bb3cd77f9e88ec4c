/* SPDX-License-Identifier: GPL-2.0 */
/* One spelling for the calls into security modules that differ between kernels. */
#ifndef TD_COMPAT_SECURITY_H
#define TD_COMPAT_SECURITY_H

#include <linux/sched/task.h>
#include <linux/security.h>

/*
 * Whether the caller has the label of the idle task, which under AppArmor is the root
 * namespace's "unconfined". Ask only where neither SELinux nor Smack is active.
 */
static inline bool td_apparmor_is_unconfined(void)
{
#if !defined(CONFIG_SECURITY_APPARMOR)
	return true;
#elif defined(HAVE_LSM_PROP)
	struct lsm_prop own, idle;

	security_current_getlsmprop_subj(&own);
	security_task_getlsmprop_obj(&init_task, &idle);
	return own.apparmor.label == idle.apparmor.label;
#else
	u32 own, idle;

	security_current_getsecid_subj(&own);
	security_task_getsecid_obj(&init_task, &idle);
	return own == idle;
#endif
}

/* The hook that open() calls last, and dentry_open() not at all. */
static inline int td_security_post_open(struct file *file)
{
#ifdef HAVE_FILE_POST_OPEN
	return security_file_post_open(file, MAY_READ);
#else
	return 0;
#endif
}

/* A label as text. ->len may or may not count a NUL. */
#ifdef HAVE_LSM_CONTEXT
#define td_secctx		lsm_context
#define TD_SECCTX_TO_FILL(ctx)	(ctx)
#define TD_SECCTX_TO_FREE(ctx)	(ctx)
#else
struct td_secctx {
	char *context;
	u32 len;
};

#define TD_SECCTX_TO_FILL(ctx)	(void *)&(ctx)->context, &(ctx)->len
#define TD_SECCTX_TO_FREE(ctx)	(ctx)->context, (ctx)->len
#endif

/* Newer kernels return the length where older ones return 0. */
static inline int td_secctx_of_id(u32 secid, struct td_secctx *ctx)
{
	int ret = security_secid_to_secctx(secid, TD_SECCTX_TO_FILL(ctx));

	return min(ret, 0);
}

static inline int td_secctx_of_inode(struct inode *inode, struct td_secctx *ctx)
{
	int ret = security_inode_getsecctx(inode, TD_SECCTX_TO_FILL(ctx));

	return min(ret, 0);
}

static inline void td_secctx_release(struct td_secctx *ctx)
{
	security_release_secctx(TD_SECCTX_TO_FREE(ctx));
}

#endif /* TD_COMPAT_SECURITY_H */
