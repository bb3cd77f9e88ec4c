#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Short runs of the tools behind "make stress" and "make fuzz-requests".

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/tap.sh"

check "damaged requests get an error or a flawless reply" mutate 20000 1
check "invariants hold under every storm" stress 8 1
finish
