// SPDX-License-Identifier: GPL-2.0
/* One dump of sock_diag: its request, and the endpoints in its reply. */
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <libmnl/libmnl.h>
#include <linux/inet_diag.h>
#include <linux/netlink_diag.h>
#include <linux/packet_diag.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>

#include "cli/output/number.h"
#include "sockets.h"

/* The most that the kernel puts in one read. */
#define REPLY_SIZE	32768
/* Room for any address, the longest of which is a unix socket's path. */
#define ADDRESS_MAX	128
/* Inside the kernel, and so in unix_diag, a device number keeps its minor in these bits. */
#define MINOR_BITS	20

struct draft {
	struct endpoint *facts;
	char local[ADDRESS_MAX], *local_end;
	char peer[ADDRESS_MAX], *peer_end;
};

struct family {
	uint32_t family;
	size_t header_size;		/* of a reply's message */
	void (*ask)(struct nlmsghdr *nlh, struct socket_class class);
	void (*parse)(const struct nlmsghdr *nlh, struct draft *draft);
};

static void ask_inet(struct nlmsghdr *nlh, struct socket_class class)
{
	struct inet_diag_req_v2 *req = mnl_nlmsg_put_extra_header(nlh, sizeof(*req));

	req->sdiag_family = class.family;
	req->sdiag_protocol = class.protocol;
	/* No descriptor leads to a socket in this state, and there can be very many. */
	req->idiag_states = ~(1U << TCP_TIME_WAIT);
	if (class.protocol > UINT8_MAX)
		mnl_attr_put_u32(nlh, INET_DIAG_REQ_PROTOCOL, class.protocol);
}

static char *format_inet(char *to, int family, const void *address, uint16_t port)
{
	to = stpcpy(to, family == AF_INET6 ? "[" : "");
	to += strlen(inet_ntop(family, address, to, INET6_ADDRSTRLEN));
	return format_u64(stpcpy(to, family == AF_INET6 ? "]:" : ":"), port);
}

static void parse_inet(const struct nlmsghdr *nlh, struct draft *draft)
{
	const struct inet_diag_msg *msg = mnl_nlmsg_get_payload(nlh);
	struct endpoint *facts = draft->facts;

	facts->inode = msg->idiag_inode;
	facts->state = msg->idiag_state;
	facts->local_port = ntohs(msg->id.idiag_sport);
	facts->peer_port = ntohs(msg->id.idiag_dport);
	draft->local_end = format_inet(draft->local, msg->idiag_family, msg->id.idiag_src,
				       facts->local_port);
	if (facts->peer_port)
		draft->peer_end = format_inet(draft->peer, msg->idiag_family, msg->id.idiag_dst,
					      facts->peer_port);
}

static void ask_unix(struct nlmsghdr *nlh, struct socket_class class)
{
	struct unix_diag_req *req = mnl_nlmsg_put_extra_header(nlh, sizeof(*req));

	req->sdiag_family = class.family;
	req->udiag_states = ~0U;
	req->udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_VFS | UDIAG_SHOW_PEER;
}

/* An abstract name starts with a NUL, and may have more. As in ss, each shows as '@'. */
static char *format_unix_name(char *to, const char *name, size_t len)
{
	if (len && *name)
		len = strnlen(name, len);
	for (size_t i = 0; i < len && i < ADDRESS_MAX; i++)
		*to++ = name[i] ?: '@';
	return to;
}

static void parse_unix(const struct nlmsghdr *nlh, struct draft *draft)
{
	const struct unix_diag_msg *msg = mnl_nlmsg_get_payload(nlh);
	struct endpoint *facts = draft->facts;
	const struct nlattr *attr;

	facts->inode = msg->udiag_ino;
	facts->state = msg->udiag_state;
	mnl_attr_for_each(attr, nlh, sizeof(*msg)) {
		const void *payload = mnl_attr_get_payload(attr);
		const struct unix_diag_vfs *vfs = payload;

		if (attr->nla_type == UNIX_DIAG_NAME) {
			draft->local_end = format_unix_name(draft->local, payload,
							    mnl_attr_get_payload_len(attr));
		} else if (attr->nla_type == UNIX_DIAG_VFS) {
			facts->file_inode = vfs->udiag_vfs_ino;
			facts->file_device = makedev(vfs->udiag_vfs_dev >> MINOR_BITS,
						     vfs->udiag_vfs_dev % (1 << MINOR_BITS));
		} else if (attr->nla_type == UNIX_DIAG_PEER && mnl_attr_get_u32(attr)) {
			draft->peer_end = stpcpy(format_u64(stpcpy(draft->peer, "socket:["),
							    mnl_attr_get_u32(attr)), "]");
		}
	}
}

static void ask_netlink(struct nlmsghdr *nlh, struct socket_class class)
{
	struct netlink_diag_req *req = mnl_nlmsg_put_extra_header(nlh, sizeof(*req));

	req->sdiag_family = class.family;
	req->sdiag_protocol = NDIAG_PROTO_ALL;
}

static void parse_netlink(const struct nlmsghdr *nlh, struct draft *draft)
{
	const struct netlink_diag_msg *msg = mnl_nlmsg_get_payload(nlh);

	draft->facts->inode = msg->ndiag_ino;
	draft->local_end = format_u64(draft->local, msg->ndiag_portid);
	if (msg->ndiag_dst_portid)
		draft->peer_end = format_u64(draft->peer, msg->ndiag_dst_portid);
}

static void ask_packet(struct nlmsghdr *nlh, struct socket_class class)
{
	struct packet_diag_req *req = mnl_nlmsg_put_extra_header(nlh, sizeof(*req));

	req->sdiag_family = class.family;
	req->pdiag_show = PACKET_SHOW_INFO;
}

/* "INTERFACE:PROTOCOL", by number, since the interface may be in another namespace. */
static void parse_packet(const struct nlmsghdr *nlh, struct draft *draft)
{
	const struct packet_diag_msg *msg = mnl_nlmsg_get_payload(nlh);
	const struct nlattr *attr;

	draft->facts->inode = msg->pdiag_ino;
	mnl_attr_for_each(attr, nlh, sizeof(*msg)) {
		const struct packet_diag_info *info = mnl_attr_get_payload(attr);

		if (attr->nla_type == PACKET_DIAG_INFO)
			draft->local_end = format_hex(stpcpy(format_u64(draft->local,
									info->pdi_index), ":0x"),
						      msg->pdiag_num, 4);
	}
}

static const struct family families[] = {
	{ AF_UNIX, sizeof(struct unix_diag_msg), ask_unix, parse_unix },
	{ AF_INET, sizeof(struct inet_diag_msg), ask_inet, parse_inet },
	{ AF_INET6, sizeof(struct inet_diag_msg), ask_inet, parse_inet },
	{ AF_NETLINK, sizeof(struct netlink_diag_msg), ask_netlink, parse_netlink },
	{ AF_PACKET, sizeof(struct packet_diag_msg), ask_packet, parse_packet },
};

static const struct family *find_family(uint32_t family)
{
	for (size_t i = 0; i < ARRAY_SIZE(families); i++)
		if (families[i].family == family)
			return &families[i];
	return NULL;
}

bool find_socket_class(const struct task_diag_socket *socket, struct socket_class *class)
{
	*class = (struct socket_class){ .family = socket->family };
	if (socket->family == AF_INET || socket->family == AF_INET6)
		class->protocol = socket->type == SOCK_RAW ? IPPROTO_RAW : socket->protocol;
	return find_family(socket->family);
}

struct reply {
	const struct family *family;
	void (*keep)(void *arg, struct endpoint *endpoint);
	void *arg;
};

static int take_socket(const struct nlmsghdr *nlh, void *arg)
{
	const struct reply *reply = arg;
	struct endpoint facts = {}, *kept;
	struct draft draft;

	if (mnl_nlmsg_get_payload_len(nlh) < reply->family->header_size) {
		errno = EBADMSG;
		return MNL_CB_ERROR;
	}
	draft.facts = &facts;
	draft.local_end = draft.local;
	draft.peer_end = draft.peer;
	reply->family->parse(nlh, &draft);
	facts.local.len = draft.local_end - draft.local;
	facts.peer.len = draft.peer_end - draft.peer;

	kept = xreallocarray(NULL, 1, sizeof(*kept) + facts.local.len + facts.peer.len);
	*kept = facts;
	kept->local.data = memcpy(kept->text, draft.local, facts.local.len);
	kept->peer.data = memcpy(kept->text + facts.local.len, draft.peer, facts.peer.len);
	reply->keep(reply->arg, kept);
	return MNL_CB_OK;
}

/* libmnl would take any end of a dump for success. NLMSG_ERROR starts with the same code. */
static int take_end(const struct nlmsghdr *nlh, void *arg)
{
	errno = -*(const int *)mnl_nlmsg_get_payload(nlh);
	return errno ? MNL_CB_ERROR : MNL_CB_STOP;
}

int dump_sockets(int diag, struct socket_class class,
		 void (*keep)(void *arg, struct endpoint *endpoint), void *arg)
{
	static mnl_cb_t ends[] = { [NLMSG_ERROR] = take_end, [NLMSG_DONE] = take_end };
	static char buffer[REPLY_SIZE] __attribute__((__aligned__(NLMSG_ALIGNTO)));
	struct reply reply = { find_family(class.family), keep, arg };
	struct mnl_socket *socket = mnl_socket_fdopen(diag);
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);
	ssize_t ret;
	int err;

	if (!socket)
		fail("out of memory");
	nlh->nlmsg_type = SOCK_DIAG_BY_FAMILY;
	nlh->nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP;
	reply.family->ask(nlh, class);
	ret = mnl_socket_sendto(socket, nlh, nlh->nlmsg_len);
	while (ret > 0 && (ret = mnl_socket_recvfrom(socket, buffer, sizeof(buffer))) > 0)
		ret = mnl_cb_run2(buffer, ret, 0, 0, take_socket, &reply, ends, ARRAY_SIZE(ends));
	err = ret ? errno : 0;
	mnl_socket_close(socket);
	return err;
}
