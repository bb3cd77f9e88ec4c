# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# What the tests of ps, top and show share. Source it after tap.sh.

if [ "$(id -u)" != 0 ]; then
	echo "1..0 # SKIP needs root"
	exit 4
fi

export LC_ALL=C.UTF-8
unset COLUMNS NO_COLOR PS_FORMAT PS_PERSONALITY
tmp=$(mktemp -d)
chmod 755 "$tmp"
: > "$tmp/started"

# procps 4.0.2 fails on a processor that has no "core id", as in UML, but not on an empty list.
hidden=''
if ! grep -q '^core id' /proc/cpuinfo && mount --bind /dev/null /proc/cpuinfo; then
	hidden=/proc/cpuinfo
fi

# Ends the processes that "started" lists, which a case in a subshell can add to.
clean_up()
{
	xargs -r kill -9 < "$tmp/started" 2> /dev/null
	[ -z "$hidden" ] || umount "$hidden"
	rm -rf "$tmp"
}
trap clean_up EXIT

# open_zoo [COUNT]: sets $keeper, a variable for each animal, and $zoo to all their pids.
open_zoo()
{
	specimens zoo "$@" > "$tmp/zoo" 2>&1 || { cat "$tmp/zoo"; exit 1; }
	# shellcheck disable=SC1091
	. "$tmp/zoo"
	echo "${keeper:?}" >> "$tmp/started"
	# shellcheck disable=SC2034
	zoo=$(sed -n '/^reordering=/!s/.*=//p' "$tmp/zoo" | tr '\n' , | sed 's/,$//')
}

# await COMMAND...: repeats COMMAND until it succeeds, and gives up after some minutes.
await()
{
	await_polls=0
	until "$@" > "$tmp/await" 2>&1; do
		await_polls=$((await_polls + 1))
		if [ $await_polls -gt "${AWAIT_POLLS:-1200}" ]; then
			echo "gave up on: $*"
			cat "$tmp/await"
			return 1
		fi
		sleep 0.1
	done
}

# Only a kernel without tracepoints lacks them. Any other trouble is for the cases to fail on.
has_exit_records()
{
	! taskdiag watch -n 1 -d 0 -p 1 2>&1 > /dev/null | grep -q 'need CONFIG_TRACEPOINTS'
}

# member KEY LINE: the value of a key of a flat JSON object.
member()
{
	printf '%s\n' "$2" | sed -nE "s/,\"status\":.*/}/; s/.*\"$1\":(\"[^\"]*\"|[^,}]*).*/\\1/p"
}

# status_line NAME PID: the value of a line of /proc/PID/status.
status_line()
{
	awk -v name="$1:" '$1 == name { print $2 }' "/proc/$2/status"
}

# has_no_control_bytes FILE: none of C0 but the newline, nor DEL, C1 or a reordering mark.
has_no_control_bytes()
{
	! od -An -v -tx1 "$1" | tr -d '\n' | grep -E ' (0[0-9b-f]|1.|7f|c2 [89].|e2 80 ae)'
}

# peak_kib COMMAND...: its peak resident size. Its output goes to $tmp/out.
peak_kib()
{
	{ peak_rss "$@" > "$tmp/out"; } 2>&1
}
