#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# By default labels are checked just where SELinux is active, which takes a boot to choose.
# shellcheck disable=SC2317 # "check" calls the function

top=$(dirname "$0")/../..
# shellcheck source=selftests/lib/tap.sh
. "$top/selftests/lib/tap.sh"

# checks_are CHECKS SECURITY-MODULE KERNEL-ARGUMENTS
checks_are()
{
	same "$2 auto $1" "$("$top/scripts/vm" -t 120 -a "$3" -- '
		mount -t securityfs security /sys/kernel/security && {
			grep -oE "selinux|apparmor" /sys/kernel/security/lsm
			cat /sys/module/task_diag/parameters/strict
			taskdiag verify -g base 2>&1 | sed -n "s/.*access checks: \([a-z]*\).*/\1/p"
		} | xargs')"
}

# It has no policy, as on a kernel built with defconfig, and must be no slower for that.
check "by labels under SELinux" checks_are labels selinux apparmor=0
check "none under AppArmor" checks_are none apparmor ''
finish
