// SPDX-License-Identifier: GPL-2.0
/* Names for the protocols and states of sockets. */
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "cli/output/number.h"
#include "fds.h"

static char *format_word(char *to, const char * const *words, size_t count, unsigned int number)
{
	return number < count && words[number] ? stpcpy(to, words[number]) : format_u64(to, number);
}

static char *format_inet(char *to, const struct task_diag_socket *socket)
{
	static const char * const names[] = {
		[IPPROTO_TCP] = "tcp",		[IPPROTO_UDP] = "udp",
		[IPPROTO_ICMP] = "icmp",	[IPPROTO_ICMPV6] = "icmp",
		[IPPROTO_SCTP] = "sctp",	[IPPROTO_UDPLITE] = "udplite",
		[IPPROTO_MPTCP] = "mptcp",
	};

	if (socket->type == SOCK_RAW)
		to = stpcpy(to, "raw");
	else
		to = format_word(to, names, ARRAY_SIZE(names), socket->protocol);
	return stpcpy(to, socket->family == AF_INET6 ? "6" : "");
}

char *format_protocol(char *to, const struct task_diag_socket *socket)
{
	static const char * const types[] = {
		[SOCK_STREAM] = "stream", [SOCK_DGRAM] = "dgram", [SOCK_SEQPACKET] = "seqpacket",
	};

	switch (socket->family) {
	case AF_INET:
	case AF_INET6:
		return format_inet(to, socket);
	case AF_UNIX:
		return format_word(stpcpy(to, "unix-"), types, ARRAY_SIZE(types), socket->type);
	case AF_NETLINK:
		return format_u64(stpcpy(to, "netlink-"), socket->protocol);
	case AF_PACKET:
		return stpcpy(to, "packet");
	default:
		return format_u64(stpcpy(to, "family-"), socket->family);
	}
}

char *format_socket_state(char *to, unsigned int state)
{
	static const char * const names[] = {
		[TCP_ESTABLISHED] = "established",	[TCP_SYN_SENT] = "syn-sent",
		[TCP_SYN_RECV] = "syn-recv",		[TCP_FIN_WAIT1] = "fin-wait-1",
		[TCP_FIN_WAIT2] = "fin-wait-2",		[TCP_TIME_WAIT] = "time-wait",
		[TCP_CLOSE] = "unconnected",		[TCP_CLOSE_WAIT] = "close-wait",
		[TCP_LAST_ACK] = "last-ack",		[TCP_LISTEN] = "listen",
		[TCP_CLOSING] = "closing",
	};

	return format_word(to, names, ARRAY_SIZE(names), state);
}
