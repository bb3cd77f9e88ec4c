#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The JSON of ps and top, their usage errors, their manual pages, and completion."""

import functools
import json
import re
import subprocess

from tap import BUILD, TOP, case, output, run, same

TASKDIAG = str(BUILD / "taskdiag")


def columns(command):
    return [line.split()[0] for line in output(TASKDIAG, command, "--list-columns").splitlines()]


def refuse_repeats(pairs):
    assert len(dict(pairs)) == len(pairs), f"a key is repeated: {pairs}"
    return dict(pairs)


@functools.cache
def guest():
    """The zoo's pids by name, and the objects that ps and top print about it."""
    script = f"""zoo > /tmp/zoo; cat /tmp/zoo; echo
        taskdiag ps --wait --json -e -o {",".join(columns("ps"))},pid; echo
        taskdiag top --json -c -n 2 -d 0"""
    printed = subprocess.check_output(
        [TOP / "scripts/vm", "-t", "600", "-f", BUILD / "kselftest/task_diag/zoo", "--", script])
    zoo, *outputs = printed.decode("utf-8").split("\n\n")
    return ({name: int(pid) for name, pid in re.findall(r"(\w+)=(\d+)", zoo)},
            *([json.loads(line, object_pairs_hook=refuse_repeats)
               for line in text.rstrip("\n").split("\n")] for text in outputs))


def row(rows, animal):
    return next(row for row in rows if row["pid"] == guest()[0][animal])


@case
def every_null_has_a_reason():
    _, ps, top = guest()
    for task in ps + top:
        same({key for key, value in task.items() if value is None}, set(task.get("status", {})))
    same({"exe": "absent"}, {"exe": row(ps, "zombie")["status"]["exe"]})


@case
def keys_are_the_columns():
    for task in guest()[1]:
        same(columns("ps"), [key for key in task if key != "status"])


@case
def values_are_typed():
    ps = guest()[1]
    same([4000000000, "nobody", 0], [row(ps, "mixed_ids")[key] for key in ("fsuid", "ruser", "uid")])
    same([-5, "TS", "0", "S<"], [row(ps, "favoured")[key] for key in ("ni", "cls", "affinity", "stat")])
    same("8000000000000a00", row(ps, "signalled")["blocked"])
    assert row(ps, "tired")["time"] >= 1.08 and row(ps, "large")["vsz"] > 1 << 20


@case
def bytes_can_be_recovered():
    for rows in guest()[1:]:
        def raw(animal, key):
            return row(rows, animal)[key].encode("utf-8", "surrogateescape")

        same("0123456789abcd€".encode()[:15], raw("cut_name", "comm"))
        same(b'a\x1b[31m\n) b\x7f"\\', raw("hostile", "comm"))
        same(b"\x1b]0;title\a two\nlines  \ttab c1 \xc2\x9b stray \xff \xc3\xa9\x01",
             raw("hostile", "args"))
        same(b"x" * 199999, raw("long_args", "args"))


@case
def manual_pages_are_complete():
    top_keys = {key for task in guest()[2] for key in task}
    for command, names in ("ps", columns("ps")), ("top", [*columns("top"), *top_keys]), ("show", []):
        page = (TOP / f"Documentation/man/taskdiag-{command}.1.rst").read_text()
        options = re.findall(r"--[a-zA-Z][-a-z]+", output(TASKDIAG, command, "--help"))
        same([], [name for name in names + options
                  if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", page)])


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
