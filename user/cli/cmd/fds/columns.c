// SPDX-License-Identifier: GPL-2.0
/* The columns of fds. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/options/args.h"
#include "cli/output/text.h"
#include "fds.h"
#include "schema/schema.h"

#define ROW	struct fd_row

/* A column's number holds a socket's family, type and protocol in this many bits each. */
#define PART_BITS	16

NUMBER(pid, t->holder.pid)
NUMBER(tid, t->holder.tid)
NUMBER(fd, t->fd->info->fd)
NUMBER(kind, t->fd->info->kind)
NUMBER(flags, t->fd->info->flags)
NUMBER(mode, t->fd->info->flags & O_PATH ? O_ACCMODE : t->fd->info->flags & O_ACCMODE)
NUMBER(cloexec, t->fd->info->cloexec)
NUMBER(pos, t->fd->info->pos)
NUMBER(device, (int64_t)t->fd->info->dev_major << 32 | t->fd->info->dev_minor)
NUMBER(inode, t->fd->info->inode)
NUMBER(deleted, !!(t->fd->info->path_flags & TASK_DIAG_PATH_DELETED))

/* The same for a number that is only there if @present. */
#define OPTIONAL(name, present, expression, missing)					\
static void get_##name(const void *row, struct value *value, struct context *context)	\
{											\
	const ROW *t = row;								\
											\
	if (present)									\
		value->number = (expression);						\
	else										\
		set_missing(value, missing);						\
}

const struct endpoint *endpoint_of(const struct fd_row *row)
{
	struct details *details = row->details;

	if (!details->looked)
		details->endpoint = find_endpoint(&details->sockets, row->holder.tid, row->fd,
						  &details->err);
	details->looked = true;
	return details->endpoint;
}

/* After endpoint_of(). */
static enum missing why_no_address(const struct fd_row *row)
{
	int err = row->details->err;

	return err == EPERM || err == EACCES ? MISSING_DENIED : MISSING_ABSENT;
}

static int64_t join_protocol(const struct task_diag_socket *socket)
{
	int64_t family_and_type = (int64_t)socket->family << PART_BITS | socket->type;

	return family_and_type << PART_BITS | socket->protocol;
}

OPTIONAL(uid, !t->holder.no_uid, t->holder.uid, t->holder.no_uid)
OPTIONAL(mnt_id, t->fd->mnt_id, *t->fd->mnt_id, MISSING_ABSENT)
OPTIONAL(protocol, t->fd->socket, join_protocol(t->fd->socket), MISSING_ABSENT)
OPTIONAL(state, endpoint_of(t) && endpoint_of(t)->state, endpoint_of(t)->state, why_no_address(t))
OPTIONAL(port, endpoint_of(t) && endpoint_of(t)->local_port, endpoint_of(t)->local_port,
	 why_no_address(t))

/* The size of a deleted file is worth a system call, of a kind that asks no server. */
static void get_size(const void *row, struct value *value, struct context *context)
{
	const struct fd_row *t = row;
	const struct task_diag_fd *info = t->fd->info;
	struct statx st;
	char link[48];

	if (t->fd->size) {
		value->number = *t->fd->size;
		return;
	}
	set_missing(value, MISSING_ABSENT);
	if (info->kind != TASK_DIAG_KIND_FILE || !(info->path_flags & TASK_DIAG_PATH_DELETED))
		return;
	snprintf(link, sizeof(link), "/proc/%u/fd/%u", t->holder.tid, info->fd);
	if (!statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_SIZE, &st))
		*value = (struct value){ .number = st.stx_size };
}

static void set_text(struct value *value, struct taskdiag_bytes text, enum missing missing)
{
	if (text.len)
		value->text = text;
	else
		set_missing(value, missing);
}

static void get_comm(const void *row, struct value *value, struct context *context)
{
	const struct fd_row *t = row;

	if (t->holder.no_base)
		set_missing(value, t->holder.no_base);
	else
		value->text = short_name(&t->holder.base);
}

static void get_name(const void *row, struct value *value, struct context *context)
{
	set_text(value, ((const struct fd_row *)row)->fd->name, MISSING_CUT);
}

static void get_local(const void *row, struct value *value, struct context *context)
{
	const struct endpoint *endpoint = endpoint_of(row);

	set_text(value, endpoint ? endpoint->local : bytes_of(""), why_no_address(row));
}

static void get_peer(const void *row, struct value *value, struct context *context)
{
	const struct endpoint *endpoint = endpoint_of(row);

	set_text(value, endpoint ? endpoint->peer : bytes_of(""), why_no_address(row));
}

static char *append(char *to, const char *before, struct taskdiag_bytes text)
{
	return mempcpy(stpcpy(to, before), text.data, text.len);
}

/* "PROTOCOL ADDRESS -> PEER STATE", where the socket's name stands in for an address. */
static char *describe_socket(char *to, const struct fd_row *row, struct taskdiag_bytes name)
{
	const struct endpoint *endpoint = endpoint_of(row);

	to = format_protocol(to, row->fd->socket);
	to = append(to, " ", endpoint && endpoint->local.len ? endpoint->local : name);
	if (!endpoint)
		return stpcpy(to, why_no_address(row) == MISSING_DENIED ? " (denied)" : "");
	if (endpoint->peer.len)
		to = append(to, " -> ", endpoint->peer);
	return endpoint->state ? format_socket_state(stpcpy(to, " "), endpoint->state) : to;
}

static void get_description(const void *row, struct value *value, struct context *context)
{
	const struct fd_row *t = row;
	struct taskdiag_bytes name = t->fd->name.len ? t->fd->name : bytes_of("(too long to show)");
	char *start, *end;

	value->text = name;
	if (!t->fd->socket && !(t->fd->info->path_flags & TASK_DIAG_PATH_DELETED))
		return;
	start = scratch_room(&t->details->description, name.len + 4 * CELL_MAX);
	if (t->fd->socket)
		end = describe_socket(start, t, name);
	else
		end = stpcpy(append(start, "", name), " (deleted)");
	value->text = (struct taskdiag_bytes){ start, end - start };
}

static char *print_kind(char *to, int64_t kind, struct context *context)
{
	if (kind > TASK_DIAG_FD_KIND_MAX)
		return format_u64(to, kind);
	return stpcpy(to, taskdiag_schema_fd_kinds[kind]);
}

static char *print_mode(char *to, int64_t mode, struct context *context)
{
	static const char * const names[] = {
		[O_RDONLY] = "r", [O_WRONLY] = "w", [O_RDWR] = "rw", [O_ACCMODE] = "none",
	};

	return stpcpy(to, names[mode]);
}

static char *print_octal(char *to, int64_t flags, struct context *context)
{
	return to + sprintf(to, "0%o", (unsigned int)flags);
}

static char *print_yes(char *to, int64_t yes, struct context *context)
{
	return stpcpy(to, yes ? "yes" : "no");
}

static char *json_yes(char *to, int64_t yes, struct context *context)
{
	return stpcpy(to, yes ? "true" : "false");
}

static char *print_device(char *to, int64_t device, struct context *context)
{
	return format_u64(stpcpy(format_u64(to, device >> 32), ":"), (uint32_t)device);
}

static char *print_unsigned(char *to, int64_t number, struct context *context)
{
	return format_u64(to, number);
}

static char *print_protocol(char *to, int64_t parts, struct context *context)
{
	return format_protocol(to, &(struct task_diag_socket){
		parts >> 2 * PART_BITS, (uint16_t)(parts >> PART_BITS), (uint16_t)parts
	});
}

static char *print_state(char *to, int64_t state, struct context *context)
{
	return format_socket_state(to, state);
}

static const struct style
as_kind		= { CELL_LEFT, print_kind, NULL, strcmp },
as_mode		= { CELL_LEFT, print_mode, NULL, NULL },
as_octal	= { CELL_RIGHT, print_octal, print_number, NULL },
as_yes		= { CELL_LEFT, print_yes, json_yes, NULL },
as_device	= { CELL_RIGHT, print_device, NULL, NULL },
as_inode	= { CELL_RIGHT, print_unsigned, print_unsigned, NULL },
as_protocol	= { CELL_LEFT, print_protocol, NULL, strcmp },
as_state	= { CELL_LEFT, print_state, NULL, strcmp };

static const struct column columns[] = {
	COLUMN("pid", "PID", PID_WIDTH, 0, pid, number, "process id"),
	COLUMN("tid", "TID", PID_WIDTH, 0, tid, number, "the first thread that has the descriptor"),
	COLUMN("user", "USER", 8, 0, uid, user, "effective user name"),
	COLUMN("uid", "UID", 5, 0, uid, id, "effective user id"),
	COLUMN("comm", "COMMAND", 15, 0, comm, word, "name of the task"),
	ALIAS("command", "COMMAND", 15),
	COLUMN("fd", "FD", 4, 0, fd, number, "number of the descriptor"),
	COLUMN("kind", "KIND", 6, 0, kind, kind, "the type of file, as --kind takes it"),
	COLUMN("mode", "MODE", 4, 0, mode, mode, "r, w, rw or none"),
	COLUMN("flags", "FLAGS", 8, 0, flags, octal, "open flags, as in fdinfo"),
	COLUMN("cloexec", "CLOEXEC", 7, 0, cloexec, yes, "whether an exec closes it"),
	COLUMN("pos", "POS", 10, 0, pos, number, "position in the file"),
	COLUMN("size", "SIZE", 10, 0, size, number, "bytes in a file on a local filesystem"),
	COLUMN("device", "DEVICE", 7, 0, device, device, "of the filesystem, as in mountinfo"),
	COLUMN("inode", "INODE", 10, 0, inode, inode, "inode number"),
	COLUMN("mnt_id", "MNTID", 5, 0, mnt_id, number, "id of the mount"),
	COLUMN("deleted", "DELETED", 7, 0, deleted, yes, "whether the name has been removed"),
	COLUMN("name", "NAME", 32, 0, name, escaped, "what readlink gives, without \"(deleted)\""),
	COLUMN("protocol", "PROTOCOL", 11, 0, protocol, protocol, "such as tcp6 or unix-stream"),
	COLUMN("local", "LOCAL", 21, 0, local, escaped, "the socket's own address"),
	COLUMN("port", "PORT", 5, 0, port, number, "its own port"),
	COLUMN("peer", "PEER", 21, 0, peer, escaped, "the address that it is connected to"),
	COLUMN("state", "STATE", 11, 0, state, state, "such as listen or established"),
	COLUMN("what", "WHAT", 32, 0, description, escaped,
	       "the name, or a socket's protocol, addresses and state"),
};

static const char *column_name(unsigned int index)
{
	return index < ARRAY_SIZE(columns) ? columns[index].name : NULL;
}

const struct column *find_fd_column(const char *name)
{
	return &columns[parse_name("column", name, column_name)];
}

void list_fd_columns(void)
{
	print_column_list(columns, ARRAY_SIZE(columns));
}
