/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FDS_H
#define FDS_H

#include "cli/options/ids.h"
#include "cli/table/sort.h"
#include "sockets.h"

/* The task whose descriptors are passing. Only its first message says all this. */
struct holder {
	uint32_t pid, tid;
	struct task_diag_base base;
	enum missing no_base, no_uid;
	uint32_t uid;
};

/* What is made once for a descriptor, and only if a column or a filter needs it. */
struct details {
	bool looked;
	const struct endpoint *endpoint;
	int err;			/* as find_endpoint() gives it */
	struct sockets sockets;
	struct scratch description;
};

struct fd_row {
	struct holder holder;
	const struct taskdiag_fd *fd;
	struct details *details;
};

/* What the command line selects. An empty list, or no kinds, lets everything pass. */
struct selection {
	struct id_list pids, uids, ports;
	struct id_list files;		/* our own descriptors for the paths */
	uint32_t kinds;
	uint32_t flags;			/* of the request */
	bool listening;
	bool whole_mounts;
};

/* columns.c */

const struct column *find_fd_column(const char *name);
void list_fd_columns(void);

/* NULL unless the row is a socket that sock_diag lists. */
const struct endpoint *endpoint_of(const struct fd_row *row);

/* socket_words.c */

/* Each writes at most CELL_MAX bytes at @to, and returns the end. */
char *format_protocol(char *to, const struct task_diag_socket *socket);
char *format_socket_state(char *to, unsigned int state);

/* scan.c */

/* Prints each row, or holds it if @held has keys. Then says what it could not see. */
size_t scan_descriptors(struct session *session, struct selection *selection,
			struct held_rows *held);

#endif /* FDS_H */
