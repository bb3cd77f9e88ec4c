#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# usage: top_chain_test.sh [KERNEL]
#
# Runs top_chain_guest.sh in a guest whose clock counts instructions.
# shellcheck disable=SC2317 # "check" calls the function

top=$(dirname "$0")/../..
# shellcheck source=selftests/lib/tap.sh
. "$top/selftests/lib/tap.sh"

passes_on()
{
	"$top/scripts/vm" -k "$1" -t 600 --icount -f "$top/selftests/host/top_chain_guest.sh" \
		-f "${BUILD:-$top/build}/kselftest/task_diag/burden" -- top_chain_guest.sh
}

check "top's frame is linear in a chain of processes that dies" passes_on "${1:-6.12}"
finish
