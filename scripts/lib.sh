# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Paths and helpers shared by the scripts that run on the host.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${BUILD:-$top/build}

say()
{
	echo "${0##*/}: $*" >&2
}

die()
{
	say "$@"
	exit "${failure_status:-1}"
}

# Prints the comment that opens the running script.
usage()
{
	sed -n '3,/^$/s/^# \?//p' "$0"
}

# Holds the lock $1 until the calling shell exits, so that parallel runs can
# share one build directory.
lock()
{
	local fd

	mkdir -p "$build/locks"
	exec {fd}> "$build/locks/$1"
	flock "$fd"
}

# Runs a command in silence, and shows what it printed only if it fails.
quietly()
{
	local output

	output=$("$@" 2>&1 < /dev/null) && return
	tail -n 60 <<< "$output" >&2
	die "failed: $*"
}

is_debian_12()
{
	grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release
}
