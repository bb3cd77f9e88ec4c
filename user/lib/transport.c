// SPDX-License-Identifier: GPL-2.0
/* Carries messages over the file or a netlink socket. */
#include <fcntl.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <linux/magic.h>

#include <libmnl/libmnl.h>

#include "private.h"

#define FAMILY_REPLY_MAX	4096

static struct nlmsghdr *put_headers(void *buffer, uint16_t family, uint8_t cmd)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(buffer);
	struct genlmsghdr *genl = mnl_nlmsg_put_extra_header(nlh, sizeof(*genl));

	nlh->nlmsg_type = family;
	nlh->nlmsg_flags = NLM_F_REQUEST;
	genl->cmd = cmd;
	genl->version = TASK_DIAG_GENL_VERSION;
	return nlh;
}

static int keep_family(const struct nlmsghdr *nlh, void *data)
{
	struct channel *channel = data;
	const struct nlattr *attr;

	mnl_attr_for_each(attr, nlh, GENL_HDRLEN)
		if (mnl_attr_get_type(attr) == CTRL_ATTR_FAMILY_ID)
			channel->family = mnl_attr_get_u16(attr);
	return MNL_CB_STOP;
}

/* Asking for the family also loads the module, if it is installed. */
static int open_socket(struct channel *channel)
{
	uint32_t buffer[FAMILY_REPLY_MAX / sizeof(uint32_t)];
	struct nlmsghdr *nlh = put_headers(buffer, GENL_ID_CTRL, CTRL_CMD_GETFAMILY);
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_GENERIC, SOCK_CLOEXEC);
	ssize_t len;
	int on = 1;

	channel->socket = socket;
	channel->opener = getpid();
	mnl_attr_put_strz(nlh, CTRL_ATTR_FAMILY_NAME, TASK_DIAG_GENL_NAME);
	if (!socket || mnl_socket_setsockopt(socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(socket, NETLINK_CAP_ACK, &on, sizeof(on)) ||
	    mnl_socket_sendto(socket, nlh, nlh->nlmsg_len) < 0)
		return -1;
	len = TEMP_FAILURE_RETRY(mnl_socket_recvfrom(socket, buffer, sizeof(buffer)));
	return len < 0 ? -1 : mnl_cb_run(buffer, len, 0, 0, keep_family, channel);
}

/* A request would damage any other file. Procfs's other writable files can seek. */
static int open_file(const char *path)
{
	int fd = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC);
	struct statfs fs;

	if (fd < 0 || (!fstatfs(fd, &fs) && fs.f_type == PROC_SUPER_MAGIC &&
		       lseek(fd, 0, SEEK_CUR) < 0))
		return fd;
	close(fd);
	return fail_with(ENODEV);
}

/* Opens what is not open. The file is kept if it can be: by now @path may be another view. */
int taskdiag_channel_open(struct channel *channel, const char *path)
{
	if (channel->transport == TASKDIAG_NETLINK && !channel->socket && open_socket(channel)) {
		taskdiag_channel_close_socket(channel);
		return -1;
	}
	if (channel->file < 0)
		channel->file = open_file(path);
	return channel->file < 0 ? -1 : 0;
}

void taskdiag_channel_close_socket(struct channel *channel)
{
	if (channel->socket)
		mnl_socket_close(channel->socket);
	channel->socket = NULL;
}

void taskdiag_channel_close(struct channel *channel)
{
	taskdiag_channel_close_socket(channel);
	if (channel->file >= 0)
		close(channel->file);
	channel->file = -1;
}

struct nlmsghdr *taskdiag_channel_begin(struct channel *channel, void *buffer, uint8_t cmd)
{
	struct nlmsghdr *nlh = put_headers(buffer, channel->family, cmd);

	if (cmd == TASK_DIAG_CMD_GET) {
		nlh->nlmsg_flags |= NLM_F_DUMP;
		if (channel->socket)
			mnl_attr_put_u32(nlh, TASK_DIAG_REQ_VIEW_FD, channel->file);
	}
	return nlh;
}

int taskdiag_channel_send(struct channel *channel, const struct nlmsghdr *nlh)
{
	channel->syscalls++;
	if (channel->socket)
		return mnl_socket_sendto(channel->socket, nlh, nlh->nlmsg_len) < 0 ? -1 : 0;
	return write(channel->file, nlh, nlh->nlmsg_len) < 0 ? -1 : 0;
}

ssize_t taskdiag_channel_receive(struct channel *channel, void *buffer, size_t size)
{
	channel->syscalls++;
	if (channel->socket)
		return TEMP_FAILURE_RETRY(mnl_socket_recvfrom(channel->socket, buffer, size));
	return read(channel->file, buffer, size);
}
