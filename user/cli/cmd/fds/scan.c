// SPDX-License-Identifier: GPL-2.0
/* Which descriptors become rows. The kernel selects all but the sockets. */
#include <errno.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "fds.h"

#define ONLY_SOCKETS	(1U << TASK_DIAG_KIND_SOCKET)

/* A file or a filesystem that a unix socket may be bound to. */
struct place {
	dev_t device;
	uint32_t inode;
};

struct scan {
	struct session *session;
	const struct selection *selection;
	struct held_rows *held;
	uint32_t own_pid;

	struct id_list devices;
	struct place *places;
	size_t nr_places;
	bool by_place;			/* this is the pass for sockets that are bound to those */

	struct taskdiag_request *req;
	struct taskdiag *rereader;	/* a second handle, opened when it is first needed */
	struct task_diag_status status;	/* of the task at hand */
	uint32_t next_fd;		/* its descriptors below this have been seen */

	struct fd_row row;
	struct details details;
	struct id_list seen;		/* of the selected pids */
	size_t rows, refused, incomplete, unread_sockets;
	int socket_err;
};

/* The mount may number tasks in another pid namespace than getpid() does. */
static uint32_t own_pid(void)
{
	char text[16] = "";

	return readlink("/proc/self", text, sizeof(text) - 1) > 0 ? atoi(text) : 0;
}

static void add_path(struct scan *scan, const struct task_diag_fd *info)
{
	struct place place = { makedev(info->dev_major, info->dev_minor), info->inode };
	struct stat st;

	if (scan->selection->whole_mounts) {
		/* A block device stands for the filesystem that is on it. */
		if (info->kind == TASK_DIAG_KIND_BLOCK && !fstat(info->fd, &st))
			place.device = st.st_rdev;
		place.inode = 0;
		ids_add(&scan->devices, place.device);
	} else if (info->kind != TASK_DIAG_KIND_SOCKET) {
		return;
	}
	scan->places[scan->nr_places++] = place;
}

static int compare_places(const void *left, const void *right)
{
	const struct place *a = left, *b = right;

	return compare_numbers(a->device, b->device) ?: compare_numbers(a->inode, b->inode);
}

/* stat() could wait for a filesystem that is stuck, or give another device. The module won't. */
static void identify_paths(struct scan *scan)
{
	const struct id_list *files = &scan->selection->files;
	const struct taskdiag_task *part;
	struct taskdiag_request *req;
	const struct taskdiag_fd *fd;

	if (!scan->own_pid)
		fail("paths need a /proc that lists this process");
	req = session_request(scan->session, TASK_DIAG_DUMP_ONE, scan->own_pid, GROUP(FD), 0);
	scan->places = xreallocarray(NULL, files->count, sizeof(*scan->places));
	query_start(scan->session->td, req);
	while ((part = query_next_part(scan->session->td)))
		while ((fd = query_next_fd(part)))
			if (ids_have(files, fd->info->fd))
				add_path(scan, fd->info);
	qsort(scan->places, scan->nr_places, sizeof(*scan->places), compare_places);
	taskdiag_request_free(req);
}

static bool is_at_a_place(const struct scan *scan, const struct endpoint *endpoint)
{
	struct place place = {
		endpoint->file_device, scan->selection->whole_mounts ? 0 : endpoint->file_inode
	};

	return bsearch(&place, scan->places, scan->nr_places, sizeof(place), compare_places);
}

/* A socket without connections listens once it has an address, until it is given a peer. */
static bool listens(const struct task_diag_socket *socket, const struct endpoint *endpoint)
{
	if (socket->type == SOCK_STREAM || socket->type == SOCK_SEQPACKET)
		return endpoint->state == TCP_LISTEN;
	return endpoint->state && endpoint->local.len && !endpoint->peer.len;
}

static bool selects_sockets(const struct scan *scan)
{
	return scan->selection->ports.count || scan->selection->listening || scan->by_place;
}

static bool socket_passes(struct scan *scan)
{
	const struct task_diag_socket *socket = scan->row.fd->socket;
	const struct selection *selection = scan->selection;
	const struct id_list *ports = &selection->ports;
	const struct endpoint *endpoint;

	if (!socket)
		return false;
	if (socket->family == AF_UNIX ? ports->count :
	    scan->by_place || (socket->family != AF_INET && socket->family != AF_INET6))
		return false;
	/* In place of a port, a raw socket has its protocol. */
	if (ports->count && socket->type == SOCK_RAW)
		return false;

	endpoint = endpoint_of(&scan->row);
	if (!endpoint) {
		scan->unread_sockets += !!scan->details.err;
		scan->socket_err = scan->details.err ?: scan->socket_err;
		return false;
	}
	return (!scan->by_place || is_at_a_place(scan, endpoint)) &&
	       (!selection->listening || listens(socket, endpoint)) &&
	       (!ports->count || ids_have(ports, endpoint->local_port) ||
		ids_have(ports, endpoint->peer_port));
}

static void take_descriptors(struct scan *scan, const struct taskdiag_task *part)
{
	bool by_socket = selects_sockets(scan);

	while ((scan->row.fd = query_next_fd(part))) {
		if (unlikely(scan->row.fd->info->fd < scan->next_fd))
			continue;
		scan->next_fd = scan->row.fd->info->fd + 1;
		scan->details.looked = false;
		if (by_socket && !socket_passes(scan))
			continue;
		scan->rows++;
		if (scan->held->nr_keys)
			held_add_row(scan->held, &scan->row);
		else
			table_print_row(scan->held->table, &scan->row);
	}
}

static void begin_task(struct holder *holder, const struct taskdiag_task *part)
{
	*holder = (struct holder){ .pid = part->tgid, .tid = part->pid };
	if (part->base)
		holder->base = *part->base;
	else
		holder->no_base = missing_reason(part, GROUP(BASE));
	if (part->cred)
		holder->uid = part->cred->euid;
	else
		holder->no_uid = missing_reason(part, GROUP(CRED));
}

/* A task that has ended holds nothing, so what is missing of it is no gap. */
static void count_gaps(struct scan *scan)
{
	const struct task_diag_status *status = &scan->status;
	const struct holder *holder = &scan->row.holder;

	if (holder->tid == holder->pid) {
		scan->refused += !!(status->denied & GROUP(FD));
		if (scan->selection->pids.count)
			ids_add(&scan->seen, holder->pid);
	}
	scan->incomplete += !!((status->busy | status->cut) & ~cut_by_exit(status) & GROUP(FD));
}

static void set_list(struct taskdiag_request *req, enum task_diag_req_attr attr,
		     const struct id_list *list)
{
	if (list->count && taskdiag_request_set_ids(req, attr, list->ids, list->count))
		fail("cannot build the request: %s", strerror(errno));
}

/* It asks for threads, since one may have a table of its own. */
static struct taskdiag_request *new_request(const struct scan *scan)
{
	const struct selection *selection = scan->selection;
	struct taskdiag_request *req = session_request(scan->session, TASK_DIAG_DUMP_ALL_THREAD, 0,
						       GROUP(BASE) | GROUP(CRED) | GROUP(FD),
						       selection->flags | TASK_DIAG_F_USER);

	if (selects_sockets(scan))
		taskdiag_request_set(req, TASK_DIAG_REQ_FD_KINDS,
				     (selection->kinds ?: ONLY_SOCKETS) & ONLY_SOCKETS);
	else if (selection->kinds)
		taskdiag_request_set(req, TASK_DIAG_REQ_FD_KINDS, selection->kinds);
	set_list(req, TASK_DIAG_REQ_TGIDS, &selection->pids);
	set_list(req, TASK_DIAG_REQ_UIDS, &selection->uids);
	if (!scan->by_place && selection->whole_mounts)
		set_list(req, TASK_DIAG_REQ_FD_DEVICES, &scan->devices);
	else if (!scan->by_place)
		set_list(req, TASK_DIAG_REQ_FD_FILES, &selection->files);
	return req;
}

/* Takes all the parts of the next task in the reply on @td. Returns false if there is none. */
static bool take_task(struct scan *scan, struct taskdiag *td)
{
	const struct taskdiag_task *part = query_next_part(td);

	scan->status = (struct task_diag_status){};
	if (!part)
		return false;
	begin_task(&scan->row.holder, part);
	do {
		add_status(&scan->status, part);
		/* We hold each of the paths open ourselves. */
		if (part->tgid != scan->own_pid)
			take_descriptors(scan, part);
	} while (!is_last_part(part) && (part = query_next_part(td)));
	return true;
}

/* Descriptors outlive an exec, so the new program is asked for the rest of them. */
static void reread_task(struct scan *scan)
{
	struct id_list task = { .ids = &scan->row.holder.tid, .count = 1 };

	if (!scan->rereader)
		scan->rereader = session_handle(scan->session);
	query_start_for(scan->rereader, scan->req, &task);
	take_task(scan, scan->rereader);
}

static void make_pass(struct scan *scan)
{
	scan->req = new_request(scan);
	query_start(scan->session->td, scan->req);
	for (; take_task(scan, scan->session->td); scan->next_fd = 0) {
		for (int i = 0; is_cut_by_exec(&scan->status) && i < REREADS_MAX; i++)
			reread_task(scan);
		if (!scan->by_place)
			count_gaps(scan);
	}
	taskdiag_request_free(scan->req);
}

static void report_gaps(struct scan *scan)
{
	const struct selection *selection = scan->selection;

	ids_sort(&scan->seen);
	for (size_t i = 0; !selection->uids.count && i < selection->pids.count; i++)
		if (!ids_have(&scan->seen, selection->pids.ids[i]))
			complain("there is no user process %u", selection->pids.ids[i]);
	if (scan->refused)
		complain("%zu %s refused", scan->refused,
			 scan->refused == 1 ? "process was" : "processes were");
	if (!selection->pids.count && access("/proc/1", F_OK) && errno == ENOENT)
		complain("/proc hides the processes of other users");
	if (scan->incomplete)
		complain("%zu %s busy, and could not be read in full", scan->incomplete,
			 scan->incomplete == 1 ? "task was" : "tasks were");
	if (scan->unread_sockets)
		complain("sock_diag gave no address for %zu %s: %s", scan->unread_sockets,
			 scan->unread_sockets == 1 ? "socket" : "sockets",
			 scan->socket_err == ENOENT ? "the kernel has none for the protocol" :
						      strerror(scan->socket_err));
}

size_t scan_descriptors(struct session *session, struct selection *selection,
			struct held_rows *held)
{
	struct scan scan = {
		.session = session, .selection = selection, .held = held, .own_pid = own_pid(),
		.row.details = &scan.details,
	};

	ids_sort(&selection->ports);
	ids_sort(&selection->files);
	if (selection->files.count)
		identify_paths(&scan);
	make_pass(&scan);
	/* A unix socket has an inode of its own, which only sock_diag ties to its path. */
	scan.by_place = true;
	if (scan.nr_places)
		make_pass(&scan);
	taskdiag_close(scan.rereader);
	held_print(held);
	report_gaps(&scan);
	return scan.rows;
}
