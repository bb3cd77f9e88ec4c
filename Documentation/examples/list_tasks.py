#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Prints the pid, parent, state and name of every process, from /proc/task-diag."""

import os
import struct
import sys
from collections.abc import Iterator

# From linux/netlink.h and linux/task_diag.h.
NLMSG_DONE, NLM_F_REQUEST, NLM_F_DUMP, NLA_TYPE_MASK = 3, 0x1, 0x300, 0x3FFF
CMD_GET, GENL_VERSION, REQ_GROUPS, BASE, PID = 1, 1, 1, 0, 64

NLMSGHDR = struct.Struct("=IHHII")
GENLMSGHDR = struct.Struct("=BBxx")
NLATTR = struct.Struct("=HH")
TASK_DIAG_BASE = struct.Struct("=8xI12x16sc")  # ppid, comm, state


def request(groups: int) -> bytes:
    body = GENLMSGHDR.pack(CMD_GET, GENL_VERSION)
    body += NLATTR.pack(NLATTR.size + 8, REQ_GROUPS) + struct.pack("=Q", groups)
    return NLMSGHDR.pack(NLMSGHDR.size + len(body), 0, NLM_F_REQUEST | NLM_F_DUMP, 0, 0) + body


def split(header: struct.Struct, data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yields types and payloads. Messages and attributes both start with length and type."""
    offset = 0
    while offset < len(data):
        length, kind = header.unpack_from(data, offset)[:2]
        yield kind & NLA_TYPE_MASK, data[offset + header.size:offset + length]
        offset += (length + 3) & ~3


def dump(groups: int) -> Iterator[dict[int, bytes]]:
    """Yields the attributes of each message."""
    with open("/proc/task-diag", "r+b", buffering=0) as file:
        file.write(request(groups))
        while data := file.read(65536):
            for kind, payload in split(NLMSGHDR, data):
                if kind != NLMSG_DONE:
                    yield dict(split(NLATTR, payload[GENLMSGHDR.size:]))
                elif error := -struct.unpack_from("=i", payload)[0]:
                    raise OSError(error, os.strerror(error))


def main() -> None:
    for attributes in dump(1 << BASE):
        if BASE not in attributes:  # the status attribute says why
            continue
        (pid,) = struct.unpack("=I", attributes[PID])
        ppid, comm, state = TASK_DIAG_BASE.unpack_from(attributes[BASE])
        # A task chooses its own name: keep escapes from the terminal.
        name = "".join(chr(c) if 32 <= c <= 126 else "?" for c in comm.rstrip(b"\0"))
        print(pid, ppid, state.decode(), name)


if __name__ == "__main__":
    try:
        main()
    except OSError as failure:
        sys.exit(str(failure))
