// SPDX-License-Identifier: GPL-2.0
/* CMDLINE: a program's arguments, or a kernel thread's full name. */
#include <linux/highmem.h>

#include "compat/mm.h"
#include "groups.h"

/* One page of the target's memory, kept while reads stay inside it. */
struct window {
	struct mm_struct *mm;
	struct page *page;
	const char *data;
	unsigned long start;
};

static void close_window(struct window *win)
{
	if (!win->page)
		return;
	kunmap_local(win->data);
	put_page(win->page);
	win->page = NULL;
}

/*
 * Returns the bytes from @addr up to @end or the end of their page, or NULL if
 * the page is not in memory: a fault could wait on the target's userfaultfd.
 */
static const char *look_at(struct window *win, unsigned long addr, unsigned long end, size_t *len)
{
	if (!win->page || win->start != PAGE_ALIGN_DOWN(addr)) {
		struct page *page;

		close_window(win);
		win->start = PAGE_ALIGN_DOWN(addr);
		if (td_get_remote_page(win->mm, win->start, FOLL_ANON | FOLL_NOFAULT, &page) != 1)
			return NULL;
		win->page = page;
		win->data = kmap_local_page(page);
	}
	*len = min(end, win->start + PAGE_SIZE) - addr;
	return win->data + offset_in_page(addr);
}

/* A title ends with its NUL. If a page is missing, reading it will say so. */
static unsigned long title_end(struct window *win, unsigned long addr, unsigned long limit)
{
	size_t len;

	for (; addr < limit; addr += len) {
		const char *data = look_at(win, addr, limit, &len);
		const char *nul = data ? memchr(data, 0, len) : NULL;

		if (!data)
			break;
		if (nul)
			return addr + (nul - data) + 1;
	}
	return limit;
}

/*
 * The arguments end in a NUL unless the program has written a title over them.
 * That is at most a page, and may run on into an adjacent environment.
 */
static void find_bounds(struct window *win, unsigned long *start, unsigned long *end)
{
	struct mm_struct *mm = win->mm;
	unsigned long limit;
	const char *last;
	size_t len;

	spin_lock(&mm->arg_lock);
	*start = mm->arg_start;
	/* Until exec has set env_end, the other bounds are not yet good. */
	*end = mm->env_end ? max(mm->arg_end, *start) : *start;
	limit = mm->env_start == *end ? max(mm->env_end, *end) : *end;
	spin_unlock(&mm->arg_lock);

	last = *start < *end ? look_at(win, *end - 1, *end, &len) : NULL;
	if (last && *last)
		*end = title_end(win, *start, min(limit, *start + PAGE_SIZE));
}

static int put_pieces(struct td_buf *buf, struct window *win, struct td_resume *resume)
{
	if (resume->pos == resume->end)
		return td_put(buf, TASK_DIAG_CMDLINE, "", 0);

	while (resume->pos < resume->end) {
		size_t len;
		const char *data = look_at(win, resume->pos, resume->end, &len);

		if (!data)
			return -ESTALE;
		len = min(len, td_payload_room(buf));
		if (!len || td_put(buf, TASK_DIAG_CMDLINE, data, len))
			return -EMSGSIZE;
		resume->pos += len;
	}
	return 0;
}

int td_fill_cmdline(struct td_visit *v)
{
	struct window win = { .mm = v->mm };
	int err = td_lock_mmap(v->patience, v->mm);

	if (err)
		return err;
	if (!v->resume.end)
		find_bounds(&win, &v->resume.pos, &v->resume.end);
	err = put_pieces(&v->buf, &win, &v->resume);
	close_window(&win);
	mmap_read_unlock(v->mm);
	return err;
}

int td_fill_kthread_name(struct td_visit *v)
{
	struct td_comm comm = td_task_comm(v->task);
	const char *name = (const char *)&comm;
	ssize_t len = strnlen(name, sizeof(comm));
	int err;

	/* Only procfs can get at a name that was cut, or at a worker's queue. */
	if (len == sizeof(comm) - 1 || (v->task->flags & PF_WQ_WORKER)) {
		len = td_dir_read(v->dir, TD_FILE_COMM, v->scratch, TD_SCRATCH_SIZE);
		if (len < 0)
			return len;
		name = v->scratch;
		len = strcspn(name, "\n");
	}
	if (td_room(&v->buf) < nla_total_size(0) + nla_total_size(len))
		return -EMSGSIZE;
	err = td_put(&v->buf, TASK_DIAG_CMDLINE, "", 0);
	return err ?: td_put(&v->buf, TASK_DIAG_CMDLINE_KTHREAD, name, len);
}
