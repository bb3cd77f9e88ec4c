/* SPDX-License-Identifier: GPL-2.0 */
/* The addresses and states of sockets, from the kernel's sock_diag. */
#ifndef FDS_SOCKETS_H
#define FDS_SOCKETS_H

#include "cli/output/message.h"
#include "common/missing.h"

struct endpoint {
	uint32_t inode;			/* of the socket */
	uint8_t state;			/* TCP_*, which every family borrows; or 0 */
	uint16_t local_port, peer_port;
	uint32_t file_inode;		/* of a unix socket's file; the low half */
	dev_t file_device;
	struct taskdiag_bytes local, peer;
	char text[];
};

/* sock_diag.c */

/* One dump of sock_diag covers the sockets of one class in one network namespace. */
struct socket_class {
	uint32_t family;
	uint32_t protocol;
};

/* False for a family that is not asked for. */
bool find_socket_class(const struct task_diag_socket *socket, struct socket_class *class);

/* Hands each endpoint to @keep, for free(). Closes @diag, and returns 0 or an errno. */
int dump_sockets(int diag, struct socket_class class,
		 void (*keep)(void *arg, struct endpoint *endpoint), void *arg);

/* netns.c */

/* The inode of the network namespace of @pid, or with 0 of the caller. 0 sets errno. */
ino_t netns_of(uint32_t pid);

/* A sock_diag socket in that namespace, or -1 with errno set. */
int open_sock_diag(uint32_t pid);

/* sockets.c */

/* Each dump is made when a socket first needs it. */
struct sockets {
	void *endpoints, *dumps;	/* for tsearch() */
	ino_t own_netns;
	uint32_t last_pid;
	ino_t last_netns;
	int last_err;
};

/*
 * Finds the socket of @fd, which @pid has. NULL comes with a reason in @err: an errno,
 * or 0 if no dump lists it, as none does a socket without an address.
 */
const struct endpoint *find_endpoint(struct sockets *sockets, uint32_t pid,
				     const struct taskdiag_fd *fd, int *err);

#endif /* FDS_SOCKETS_H */
