#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The client's usage errors, and its completion for bash."""

import subprocess
import sys

sys.dont_write_bytecode = True
from tap import BUILD, TOP, case, output, run, same

TASKDIAG = str(BUILD / "taskdiag")


def columns(command):
    return [line.split()[0] for line in output(TASKDIAG, command, "--list-columns").splitlines()]


@case
def bad_usage_is_named():
    for arguments, message in {
        "ps -o pid,vzs": "unknown column 'vzs'; did you mean 'vsz'?",
        "ps --sort=-rsss": "unknown column 'rsss'; did you mean 'rss'?",
        "ps --forrest": "unknown option 'forrest'; did you mean 'forest'?",
        "ps -eZ": "unknown option '-Z'",
        "ps auxZ": "unknown option 'Z' in 'auxZ'",
        "ps axo": "option 'o' needs a value",
        "ps -o ,": "the list of columns is empty",
        "ps -o pid:0": "a column's width must be from 1 to 131071, not '0'",
        "ps -p 12x": "a process id must be a whole number, not '12x'",
        "ps -u no-such-user": "unknown user 'no-such-user'",
        "ps -f -o pid": "only one of -f, u and -o can set the columns",
        "ps -L --forest": "a process tree cannot show threads",
        "top -d nan": "the delay must be from 0 to 86400 seconds, not 'nan'",
        "top -o wiat": "unknown column 'wiat'; did you mean 'wait'?",
        "top -o VIRT": "unknown column 'VIRT'",
        "ps -o environ": "unknown column 'environ'",
        "top 12": "unexpected argument '12'",
        "show": "give one pid",
        "ps --for": "option '--for' is ambiguous: it could be '--format' or '--forest'",
        "dump -s children -p 1 -T": "the strategy 'children' takes no --threads",
        "dump --pid-ns /proc/self/ns/mnt": "/proc/self/ns/mnt is not a pid namespace",
        "dump --view /dev/null": "/dev/null is not the task-diag file of a procfs mount",
    }.items():
        result = subprocess.run([TASKDIAG, *arguments.split()], capture_output=True, text=True)
        same((2, "", f"taskdiag {arguments.split()[0]}: {message}"),
             (result.returncode, result.stdout, result.stderr.split("\n")[0]))


def complete(*words):
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _taskdiag
        echo "${COMPREPLY[@]}" """
    return sorted(output("bash", "-c", script, TOP / "user/taskdiag.bash", TASKDIAG, *words).split())


@case
def completion():
    same(["--help", "--version", "bench", "dump", "maps", "ps", "show", "top", "verify"], complete(""))
    same(["--forest", "--format"], complete("ps", "--for"))
    same(["--wait"], complete("show", "--w"))
    same(["--summary"], complete("maps", "--su"))
    same(sorted(columns("ps")), complete("ps", "-eo", ""))
    same(["pid,rqwait"], complete("ps", "axo", "pid,rq"))
    same(["user,-rqwait"], complete("ps", "--sort", "=", "user,-rq"))
    same(["wait", "write"], complete("top", "-o", "w"))
    same(["base,vma", "base,vma_stat"], complete("dump", "-g", "base,vm"))
    same(["netlink"], complete("verify", "--transport", "n"))
    same(["ps", "ps_aux"], complete("bench", "ps"))
    same([], complete("bench", "--rounds", ""))
    assert "1" in complete("show", "1") and "root" in complete("ps", "-u", "ro")


run()
