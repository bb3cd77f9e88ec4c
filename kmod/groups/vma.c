// SPDX-License-Identifier: GPL-2.0
/* VMA and VMA_STAT: a task's mappings, resumed by address. */
#include <linux/pkeys.h>

#include "compat/fs.h"
#include "names.h"
#include "smaps.h"

/* How often the target may pull a mapping from under the page walk. */
#define WALK_RESTARTS	8

/* With less room than this, a page walk would most likely be done twice. */
#define WALK_ROOM	512

struct lister {
	struct td_visit *v;
	bool with_stat;
	bool with_mount_ids;

	/* Mappings of one file come in runs. Good only while the mmap lock is held. */
	const struct file *file;
	struct td_name name;
	struct task_diag_vma backing;

	/* The page walk that is under way covers [walk_start, walk_pos). */
	struct td_smaps smaps;
	unsigned long walk_start;
	unsigned long walk_pos;
	unsigned int restarts;
	/* What it began on, to be compared only. */
	const struct file *walk_file;
	const struct anon_vma *walk_anon;
	unsigned long walk_flags;
};

#define VM_ARCH	VM_ARCH_1

#define EACH_FLAG(X) \
	X(READ) X(WRITE) X(EXEC) X(SHARED) X(MAYREAD) X(MAYWRITE) X(MAYEXEC) X(MAYSHARE) \
	X(GROWSDOWN) X(UFFD_MISSING) X(PFNMAP) X(MAYBE_GUARD) X(UFFD_WP) X(LOCKED) X(IO) \
	X(SEQ_READ) X(RAND_READ) X(DONTCOPY) X(DONTEXPAND) X(LOCKONFAULT) X(ACCOUNT) \
	X(NORESERVE) X(HUGETLB) X(SYNC) X(ARCH) X(WIPEONFORK) X(DONTDUMP) X(SOFTDIRTY) \
	X(MIXEDMAP) X(HUGEPAGE) X(NOHUGEPAGE) X(MERGEABLE) X(MTE) X(SHADOW_STACK) \
	X(DROPPABLE) X(UFFD_MINOR) X(SEALED) X(UFFD_RWP)

/* Most flags have the same bit in the kernel as in the header, and pass through one mask. */
#define IF_SAME(name)	| (VM_##name == TASK_DIAG_VM_##name ? TASK_DIAG_VM_##name : 0)
#define IF_MOVED(name)	\
	| (VM_##name != TASK_DIAG_VM_##name && (flags & VM_##name) ? TASK_DIAG_VM_##name : 0)

static u64 stable_flags(unsigned long flags)
{
	return (flags & (0 EACH_FLAG(IF_SAME))) EACH_FLAG(IF_MOVED);
}

static bool is_wanted(const struct td_request *req, const struct vm_area_struct *vma, u64 flags)
{
	return (flags & req->vma.set) == req->vma.set && !(flags & req->vma.clear) &&
	       (vma->vm_file || !(req->flags & TASK_DIAG_F_VMA_FILE));
}

static const char *special_name(struct vm_area_struct *vma)
{
	const char *name = vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;

	if (name)
		return name;
	if (vma_is_initial_heap(vma))
		return "[heap]";
	return vma_is_initial_stack(vma) ? "[stack]" : NULL;
}

static struct td_name given_name(struct lister *l, const char *kind, const char *given)
{
	char *text = l->v->scratch;

	return (struct td_name){ text, scnprintf(text, TD_SCRATCH_SIZE, "[%s:%s]", kind, given) };
}

static void describe_file(struct lister *l, struct vm_area_struct *vma, const char *given)
{
	const struct inode *inode = file_user_inode(vma->vm_file);

	l->name = given ? given_name(l, "anon_shmem", given) :
			  td_cached_path_name(l->v, file_user_path(vma->vm_file));
	l->file = given ? NULL : vma->vm_file;
	l->backing = (struct task_diag_vma){
		.inode = inode->i_ino,
		.dev_major = MAJOR(inode->i_sb->s_dev),
		.dev_minor = MINOR(inode->i_sb->s_dev),
		.path_flags = l->name.flags | TASK_DIAG_PATH_FILE,
		.page_shift = PAGE_SHIFT,
	};
	if (vma->vm_ops && vma->vm_ops->pagesize)
		l->backing.page_shift = ilog2(vma->vm_ops->pagesize(vma));
}

static void describe_anonymous(struct lister *l, struct vm_area_struct *vma, const char *given)
{
	const char *special = special_name(vma);

	if (special)
		l->name = (struct td_name){ .text = special, .len = strlen(special) };
	else
		l->name = given ? given_name(l, "anon", given) : (struct td_name){};
	l->file = NULL;
	l->backing = (struct task_diag_vma){ .page_shift = PAGE_SHIFT };
}

static int put_info(struct lister *l, struct vm_area_struct *vma, unsigned long start, u64 flags)
{
	const char *given = td_anon_name(vma);
	struct task_diag_vma info;

	if (!vma->vm_file)
		describe_anonymous(l, vma, given);
	else if (vma->vm_file != l->file || given)
		describe_file(l, vma, given);

	info = l->backing;
	info.start = start;
	info.end = vma->vm_end;
	info.vm_flags = flags;
	if (vma->vm_file)
		info.offset = ((u64)vma->vm_pgoff << PAGE_SHIFT) + (start - vma->vm_start);
	return td_put_value(&l->v->buf, TASK_DIAG_VMA_INFO, info);
}

static int put_stat(struct lister *l, struct vm_area_struct *vma)
{
	struct td_buf *buf = &l->v->buf;
	int err;

	td_smaps_finish(&l->smaps);
	err = td_put_value(buf, TASK_DIAG_VMA_STAT, l->smaps.counts);
	if (!err && TD_SMAPS_HAS_KSM)
		err = td_put_u64(buf, TASK_DIAG_VMA_KSM, l->smaps.ksm);
	if (!err && arch_pkeys_enabled())
		err = td_put_u32(buf, TASK_DIAG_VMA_PKEY, vma_pkey(vma));
	return err;
}

static int put_mapping(struct lister *l, struct vm_area_struct *vma, unsigned long start, u64 flags)
{
	struct td_buf *buf = &l->v->buf;
	struct nlattr *nest = td_nest_start(buf);
	int err;

	if (!nest)
		return -EMSGSIZE;
	err = put_info(l, vma, start, flags);
	if (!err && l->name.text)
		err = td_put(buf, TASK_DIAG_VMA_NAME, l->name.text, l->name.len);
	if (!err && l->with_mount_ids && vma->vm_file)
		err = td_put_u32(buf, TASK_DIAG_VMA_MNT_ID,
				 td_mount_id(file_user_path(vma->vm_file)->mnt));
	if (!err && l->with_stat)
		err = put_stat(l, vma);
	return td_nest_end(buf, nest, TASK_DIAG_VMA, err);
}

/* Whether, after the lock was given up, the sums so far are still those of @vma. */
static bool walk_holds(const struct lister *l, struct vm_area_struct *vma, unsigned long start)
{
	return l->walk_start == start && l->walk_pos <= vma->vm_end &&
	       l->walk_file == vma->vm_file && l->walk_flags == vma->vm_flags &&
	       (!l->walk_anon || l->walk_anon == vma->anon_vma);
}

/* Takes the walk further, or starts it over. Returns as td_smaps_add() does. */
static int walk_pages(struct lister *l, struct vm_area_struct *vma, unsigned long start)
{
	bool under_way = l->walk_pos > start;

	if (!under_way || !walk_holds(l, vma, start)) {
		if (td_room(&l->v->buf) < WALK_ROOM)
			return -EMSGSIZE;
		l->restarts = under_way ? l->restarts + 1 : 0;
		if (l->restarts > WALK_RESTARTS)
			return -EBUSY;
		l->smaps = (struct td_smaps){};
		l->walk_start = start;
		l->walk_pos = start;
		l->walk_file = vma->vm_file;
		l->walk_anon = vma->anon_vma;
		l->walk_flags = vma->vm_flags;
	}
	return td_smaps_add(l->v, &l->smaps, vma, &l->walk_pos);
}

/* Returns 1 if it stopped to yield the lock. Everything below resume.end is done. */
static int list_mappings(struct lister *l)
{
	struct td_visit *v = l->v;
	const struct td_request *req = v->req;
	struct vm_area_struct *vma;
	int err;

	VMA_ITERATOR(iter, v->mm, max_t(u64, v->resume.end, req->vma.start));

	l->file = NULL;
	for_each_vma(iter, vma) {
		/* It may have merged with what is done, while the lock was not held. */
		unsigned long start = max(vma->vm_start, v->resume.end);
		u64 flags = stable_flags(vma->vm_flags);

		if (start >= req->vma.end)
			break;
		if (is_wanted(req, vma, flags)) {
			err = l->with_stat ? walk_pages(l, vma, start) : 0;
			/* The walk goes on from here, even if the mapping grows downwards. */
			if (err > 0)
				v->resume.end = start;
			err = err ?: put_mapping(l, vma, start, flags);
			if (err)
				return err;
			v->resume.pos++;
		}
		v->resume.end = vma->vm_end;
		if (td_should_yield(v->patience, v->mm))
			return 1;
	}
	return 0;
}

int td_fill_vma(struct td_visit *v)
{
	struct lister l = {
		.v = v,
		.with_stat = v->req->groups & TD_GROUP(VMA_STAT),
		.with_mount_ids = TD_HAS_MOUNT_IDS && td_may_see_mount_ids(),
	};
	int ret = td_lock_mmap(v->patience, v->mm);

	while (!ret) {
		ret = list_mappings(&l);
		if (ret <= 0) {
			mmap_read_unlock(v->mm);
			break;
		}
		ret = td_yield_mmap(v->patience, v->mm);
	}
	return ret;
}
