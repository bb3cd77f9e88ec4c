// SPDX-License-Identifier: GPL-2.0
/* The one place that opens a task's file in procfs. */
#include <linux/file.h>
#include <linux/seq_file.h>
#include <linux/uio.h>

#include "proc_open.h"
#include "wait.h"

/* The files whose ->open, and those whose ->read, waits for exec_update_lock. */
#define OPEN_WAITS	(TD_FILE(MAPS) | TD_FILE(SMAPS) | TD_FILE(SMAPS_ROLLUP))
#define READ_WAITS	(TD_FILE(WCHAN) | TD_FILE(SYSCALL))

/* kernel_read() refuses a file that has only ->read, as these do. */
static ssize_t read_seq_file(struct file *filp, char *text, size_t size)
{
	struct kvec kvec = { .iov_base = text, .iov_len = size - 1 };
	struct iov_iter iter;
	struct kiocb kiocb;
	ssize_t len;

	if (filp->f_op->read != seq_read)
		return -EACCES;
	init_sync_kiocb(&kiocb, filp);
	iov_iter_kvec(&iter, READ, &kvec, 1, kvec.iov_len);
	len = seq_read_iter(&kiocb, &iter);
	if (len >= 0)
		text[len] = '\0';
	return len;
}

static ssize_t open_and_read(struct td_dir *dir, struct dentry *dentry, char *text, size_t size)
{
	struct path path = { .mnt = dir->view->mnt, .dentry = dentry };
	struct file *filp = dentry_open(&path, O_RDONLY, current_cred());
	ssize_t len;

	dir->view->opens++;
	if (IS_ERR(filp))
		return td_dir_verdict(dir, PTR_ERR(filp));
	len = text ? read_seq_file(filp, text, size) : 0;
	fput(filp);
	return td_dir_verdict(dir, min_t(ssize_t, len, 0)) ?: len;
}

/* Reads @file as a string, and returns its length. With no @text, only opens it. */
ssize_t td_dir_read(struct td_dir *dir, enum td_file file, char *text, size_t size)
{
	struct dentry *dentry = td_dir_lookup_readable(dir, file);
	bool held = false;
	ssize_t ret = 0;

	if (IS_ERR(dentry))
		return PTR_ERR(dentry);
	if (BIT(file) & (text ? OPEN_WAITS | READ_WAITS : OPEN_WAITS))
		ret = td_hold_off_exec(dir->budget, dir->task, &held);
	/* A link is not opened: reading one takes the permission checked above. */
	if (!ret && d_is_reg(dentry))
		ret = open_and_read(dir, dentry, text, size);
	td_allow_exec(dir->task, held);
	dput(dentry);
	return ret;
}
