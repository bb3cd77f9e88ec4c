/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_HANDLE_H
#define TD_HANDLE_H

struct file;
struct td_caller;
struct td_refusal;
struct td_wait_budget;

/* What the ->private_data of an open /proc/task-diag points to. The transport embeds it. */
struct td_handle {
	struct td_caller *caller;
};

/* The ->data for /proc/task-diag, by which an open one is recognised. Call once. */
void *td_make_file_mark(void);

/* -EPERM unless the caller has the credentials that opened @handle, which may be NULL. */
int td_check_opener(const struct file *handle);

/* The file that gives a netlink request its view: the one at @fd, or the caller's own. */
struct file *td_view_file_at(unsigned int fd, struct td_refusal *refusal);
struct file *td_view_file_open(struct td_wait_budget *budget, struct td_refusal *refusal);

#endif /* TD_HANDLE_H */
