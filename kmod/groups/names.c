// SPDX-License-Identifier: GPL-2.0
/* The names of files, and a cache for those that many processes map or hold. */
#include <linux/dcache.h>
#include <linux/hash.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/slab.h>

#include "groups.h"
#include "names.h"

#define CACHE_BITS	6
#define CACHED_LEN	200

/*
 * Holds no reference, since the last one to a file can take long to drop. The
 * pointers are only compared: for a wrong hit, one system call would have to see
 * the mount, the dentry and the inode all reused, under the same file name.
 */
struct name_key {
	const struct vfsmount *mnt;
	const struct dentry *dentry;
	const struct inode *inode;
	u64 hash_len;
	u32 renames;
	u32 call;
};

struct td_name_cache {
	struct cached_name {
		struct name_key key;
		size_t len;
		char text[CACHED_LEN];
	} names[1 << CACHE_BITS];
};

/* The name of a memfd and the like is not in any directory. */
static bool is_made_up(const struct path *path)
{
	const struct dentry *dentry = path->dentry;

	return dentry->d_op && dentry->d_op->d_dname && dentry != path->mnt->mnt_root;
}

/* As in procfs, the path is relative to the caller's root. */
struct td_name td_path_name(const struct path *path, char *scratch)
{
	const size_t suffix_len = sizeof(TD_DELETED_SUFFIX) - 1;
	struct td_name name = { .text = d_path(path, scratch, TD_SCRATCH_SIZE) };
	bool made_up = is_made_up(path);

	if (IS_ERR(name.text))
		return TD_TOO_LONG;

	/* A real path is built backwards from the end of the buffer. */
	name.len = made_up ? strlen(name.text) : scratch + TD_SCRATCH_SIZE - 1 - name.text;
	if ((made_up || d_unlinked(path->dentry)) && name.len >= suffix_len &&
	    !memcmp(name.text + name.len - suffix_len, TD_DELETED_SUFFIX, suffix_len)) {
		name.len -= suffix_len;
		name.flags = TASK_DIAG_PATH_DELETED;
	}
	return name.len < PATH_MAX ? name : TD_TOO_LONG;
}

struct td_name_cache *td_name_cache_alloc(void)
{
	return kvzalloc(sizeof(struct td_name_cache), GFP_KERNEL_ACCOUNT);
}

static bool same_key(const struct name_key *a, const struct name_key *b)
{
	return a->dentry == b->dentry && a->mnt == b->mnt && a->inode == b->inode &&
	       a->hash_len == b->hash_len && a->renames == b->renames && a->call == b->call;
}

/* Each dentry has two slots, so that two files of one process seldom evict each other. */
static struct cached_name *slot_for(struct td_fill_ctx *ctx, const struct dentry *dentry)
{
	unsigned int index = hash_ptr(dentry, CACHE_BITS);
	const struct name_key *taken = &ctx->names->names[index].key;

	if (taken->dentry != dentry && taken->call == ctx->view->calls)
		index ^= 1;
	return &ctx->names->names[index];
}

/* d_path() would be a quarter of a dump of mappings, most of it spent on libc. */
struct td_name td_cached_path_name(struct td_fill_ctx *ctx, const struct path *path)
{
	struct cached_name *cached = slot_for(ctx, path->dentry);
	const struct name_key key = {
		.mnt = path->mnt,
		.dentry = path->dentry,
		.inode = d_inode(path->dentry),
		.hash_len = READ_ONCE(path->dentry->d_name.hash_len),
		.renames = read_seqbegin(&rename_lock),
		.call = ctx->view->calls,
	};
	struct td_name name;

	if (same_key(&key, &cached->key) && !d_unlinked(path->dentry))
		return (struct td_name){ .text = cached->text, .len = cached->len };

	name = td_path_name(path, ctx->scratch);
	ctx->walked_path = true;
	if (!name.flags && name.len <= CACHED_LEN && !is_made_up(path)) {
		cached->key = key;
		cached->len = name.len;
		memcpy(cached->text, name.text, name.len);
	}
	return name;
}

/* Writes "PREFIX[INODE]" backwards, from the end of @scratch. */
static __always_inline struct td_name numbered_name(char *scratch, const char *prefix, u64 inode)
{
	char *end = scratch + TD_SCRATCH_SIZE, *text = end;

	*--text = ']';
	do {
		*--text = '0' + inode % 10;
		inode /= 10;
	} while (inode);
	*--text = '[';
	text -= strlen(prefix);
	memcpy(text, prefix, strlen(prefix));
	return (struct td_name){ .text = text, .len = end - text };
}

/* Such a dentry is never renamed. */
static struct td_name anon_inode_name(char *scratch, const struct dentry *dentry)
{
	static const char prefix[] = "anon_inode:";
	size_t len = min_t(size_t, dentry->d_name.len, NAME_MAX);

	memcpy(scratch, prefix, strlen(prefix));
	memcpy(scratch + strlen(prefix), dentry->d_name.name, len);
	return (struct td_name){ .text = scratch, .len = strlen(prefix) + len };
}

/* d_path() makes up these names with snprintf(), which costs more than the rest of a descriptor. */
struct td_name td_file_name(struct td_fill_ctx *ctx, const struct file *file)
{
	const struct inode *inode = file_inode(file);
	const struct path *path = &file->f_path;

	if (!is_made_up(path))
		return td_cached_path_name(ctx, path);

	switch (inode->i_sb->s_magic) {
	case PIPEFS_MAGIC:
		return numbered_name(ctx->scratch, "pipe:", inode->i_ino);
	case SOCKFS_MAGIC:
		return numbered_name(ctx->scratch, "socket:", inode->i_ino);
	case ANON_INODE_FS_MAGIC:
		return anon_inode_name(ctx->scratch, path->dentry);
	default:
		return td_path_name(path, ctx->scratch);
	}
}

/* A memfd and the like are never unlinked: only their names, which take no walk, say so. */
bool td_is_deleted(struct td_fill_ctx *ctx, const struct file *file)
{
	if (!is_made_up(&file->f_path))
		return d_unlinked(file->f_path.dentry);
	return td_file_name(ctx, file).flags & TASK_DIAG_PATH_DELETED;
}
