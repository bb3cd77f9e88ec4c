#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The report of make profile, from real object files and samples at known addresses."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
from tap import TOP, case, output, run, same

MODULE_AT, CLIENT_AT, KERNEL_PID, GUEST_PID = 0x7000_0000, 0x5500_0000_0000, 10, 11
HEADER = "static inline int peek(int **p) { return **p * 3; }\n"
SOURCE = """#include "../kernel.h"
int idle(void) { return 7; }
int fill(int **p)
{
	return peek(p);
}
int main(void) { return 0; }
"""


def profile(directory):
    source, module, client, image = (directory / name for name in
                                     ("kmod/fill.c", "task_diag.ko", "taskdiag", "linux"))
    source.parent.mkdir()
    source.write_text(SOURCE)
    (directory / "kernel.h").write_text(HEADER)
    output("gcc", "-O2", "-g", "-c", "-o", module, source)
    output("gcc", "-fPIE", "-pie", "-o", client, source)
    (directory / "sections").write_text(f"./.text:{MODULE_AT:#x}\n")
    (directory / "maps").write_text(
        f"{CLIENT_AT:x}-{CLIENT_AT + 0x1000:x} r--p 00000000 00:02 9   /bin/taskdiag\n"
        f"{CLIENT_AT + 0x1000:x}-{CLIENT_AT + 0x9000:x} r-xp 00001000 00:02 9   /bin/taskdiag\n")

    after_load = MODULE_AT + int(re.search(r"\(%rax\),%eax\n *(\w+):",
                                           output("objdump", "-d", module))[1], 16)
    idle = CLIENT_AT + int(re.search(r"(\w+) T idle", output("nm", client))[1], 16)
    memory = "[unknown] (/memory (deleted))"
    samples = [(5, "linux", KERNEL_PID, after_load, memory),
               (3, "linux", KERNEL_PID, 0x6000_1000, f"memcpy ({image})"),
               (2, "uml-userspace", GUEST_PID, idle, memory),
               (9, "linux", KERNEL_PID, 0xffff_ffff_8100_0000, "futex ([kernel.kallsyms])"),
               (1, "uml-userspace", GUEST_PID, after_load, memory),
               (50, "grep", 12, after_load, "main (/bin/grep)")]
    (directory / "perf.data").write_text("".join(
        count * f"{command:>16} {pid:5} {address:16x} {place}\n"
        for count, command, pid, address, place in samples))
    (directory / "perf").write_text('#!/bin/sh\ncat "$3"\n')
    (directory / "perf").chmod(0o755)
    return subprocess.check_output([TOP / "scripts/benchmark/profile-report", image, directory], text=True,
                                   env={**os.environ, "PATH": f"{directory}:{os.environ['PATH']}"})


with tempfile.TemporaryDirectory() as scratch:
    report = profile(Path(scratch).resolve())
    listing = Path(scratch, "task_diag.s").read_text()


@case
def only_the_guest_counts():
    same([("50.0", "module"), ("30.0", "kernel"), ("20.0", "client")],
         re.findall(r"^ (\S+)%  (\w+)$", report, re.M))
    assert "on the host, 50.0% of all samples" in report, report


@case
def each_part_has_its_symbols():
    assert " 50.0%  module  fill\n 30.0%  kernel  memcpy\n 20.0%  client  idle\n" in report, report


@case
def a_stall_is_charged_to_the_load_and_to_the_line_that_inlined_it():
    assert re.search(r"50.0%  fill.c:5 +return peek\(p\);", report), report
    assert re.search(r"50.0%  fill.c:5 +mov \(%rax\),%eax", report), report
    assert re.search(r"# kernel.h:1 < fill.c:5: .*\n.*\n50.00% +\w+  mov ", listing), listing


run()
