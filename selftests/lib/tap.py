# SPDX-License-Identifier: GPL-2.0
"""TAP for the host's tests in Python. Mark each case with @case, then call run()."""

import os
import subprocess
import sys
import traceback
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", TOP / "build"))

cases = []


def case(function):
    if os.environ.get("ONLY_CASE", function.__name__) == function.__name__:
        cases.append(function)
    return function


def same(expected, actual):
    if isinstance(expected, dict):
        differences = [f"{key}: expected {expected.get(key)!r}, got {actual.get(key)!r}"
                       for key in {**expected, **actual} if expected.get(key) != actual.get(key)]
        assert not differences, "\n".join(differences)
    assert expected == actual, f"expected {expected!r}, got {actual!r}"


def output(*command):
    return subprocess.check_output(command, text=True)


def run():
    failed = False
    print(f"TAP version 13\n1..{len(cases)}")
    for number, function in enumerate(cases, 1):
        try:
            function()
            print("ok", number, function.__name__)
        except Exception:
            failed = True
            print(*(f"# {line}" for line in traceback.format_exc().splitlines()), sep="\n")
            print("not ok", number, function.__name__)
    sys.exit(failed)
