#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Each command works with the groups that an older module has.
# shellcheck disable=SC2317 # the cases run through "check"

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/tap.sh"
# shellcheck source=selftests/lib/commands.sh
. "$(dirname "$0")/commands.sh"

# older STATUS ARGUMENT...
older()
{
	status=$1
	shift
	exits "$status" with_module older taskdiag "$@"
}

dump_all()
{
	older 0 dump -g all -p $$ && has out '"layout":{' && ! grep '"io":' "$scratch/out"
}

dump_by_name()
{
	older 1 dump -g base,io && has err "too old for the group 'io'"
}

verify()
{
	older 0 verify && has out "26 groups: 0 mismatches"
}

tables()
{
	older 0 ps --json -o pid,rchars -p $$ && has out '"status":{"rchars":"absent"}' &&
	older 0 top --json -n 1 -d 0 -p $$ && has out '"read_bytes_per_second":"absent"'
}

show()
{
	older 0 show $$ && has out "read           (absent)" && has out "executable     /"
}

check "dump -g all" dump_all
check "a group that it lacks is refused by name" dump_by_name
check "verify" verify
check "ps and top" tables
check "show" show
finish
