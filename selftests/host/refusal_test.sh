#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A kernel that the module cannot be built for gets one message, and no compiler's.
# shellcheck disable=SC2317 # "check" calls the function

# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=selftests/lib/tap.sh
. "$top/selftests/lib/tap.sh"

kdir=$("$top/scripts/kernel" 6.12)/build || exit
work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT

# refuses MESSAGE SETTING...: each SETTING overrides what the kernel says of itself.
refuses()
{
	! BUILD=$work "$top/scripts/build/module" "$kdir" "${@:2}" 2> "$work/errors" &&
	same "task_diag needs $1.  Stop." \
	     "$(sed '/^make.*Error [0-9]*$/d; s/.*\*\*\* //' "$work/errors")"
}

check "5.15" refuses "Linux 6.1 or later, not 5.15" VERSION=5 PATCHLEVEL=15
check "6.0" refuses "Linux 6.1 or later, not 6.0" PATCHLEVEL=0
check "no networking" refuses "a kernel with CONFIG_NET" CONFIG_NET=
check "no procfs" refuses "a kernel with CONFIG_PROC_FS" CONFIG_PROC_FS=
finish
