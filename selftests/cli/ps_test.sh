#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# taskdiag ps against procps, on a zoo of odd processes.
# shellcheck disable=SC2119,SC2154,SC2317

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/tap.sh"
# shellcheck source=selftests/lib/client.sh
. "$(dirname "$0")/client.sh"

if [ "$(ps --version 2>&1)" != "ps from procps-ng 4.0.2" ]; then
	echo "1..0 # SKIP the oracle is procps 4.0.2"
	exit 4
fi

# Workers are renamed as they work, this script is busy, and procps lets a reordering mark pass.
unstable='kworker|ps_test| abc.* xyz$'

# capture FILE COMMAND...: the output without the row of COMMAND itself, then the status.
capture()
{
	file=$tmp/$1
	shift
	$prefix "$@" > "$file" &
	wait $!
	echo "status $?" >> "$file"
	[ -z "$lists_itself" ] || sed -i -E "/(^| )$! /d; /$unstable/d" "$file"
}

# A line must be that of procps just before or just after, or else differ from
# one of them only in numbers that lie between the two, as ages and shares do.
lies_between()
{
	cmp -s "$tmp/before" "$tmp/ours" || LC_ALL=C awk '
	function outline(line) { gsub(/[0-9 ]/, "0", line); return line }
	function between(a, ours, b,    x, y, z, n) {
		if (ours "" == a "" || ours "" == b "")
			return 1
		if (outline(ours) != outline(a) && outline(ours) != outline(b))
			return 0
		n = split(ours, y)
		if (split(a, x) != n || split(b, z) != n || a "" == b "")
			return 0
		for (; n; n--)
			if ((y[n] < x[n] && y[n] < z[n]) || (y[n] > x[n] && y[n] > z[n]))
				return 0
		return 1
	}
	{
		getline a < (dir "/before")
		getline b < (dir "/after")
		if (!between(a, $0, b))
			exit 1
	}' dir="$tmp" "$tmp/ours"
}

# agrees ARGUMENT...: the two print the same, with the same status. The rest of
# the system can change between runs, so a difference must persist.
agrees()
{
	for _ in 1 2 3 4 5 6; do
		capture before ps "$@"
		# shellcheck disable=SC2086 # a command, or nothing
		capture ours $clock taskdiag ps --wait "$@"
		cmp -s "$tmp/before" "$tmp/ours" && return
		capture after ps "$@"
		lies_between && return
	done
	echo "ps $*"
	diff -a -U 0 "$tmp/after" "$tmp/ours" | cut -c 1-600 | head -n 20
	return 1
}

# each FUNCTION ARGUMENTS...: calls FUNCTION with each ARGUMENTS split into words.
each()
{
	function=$1
	shift
	for arguments; do
		# shellcheck disable=SC2086
		$function $arguments || return
	done
}

on_zoo()
{
	agrees "$@" -p "$zoo"
}

on_system()
{
	lists_itself=1 agrees "$@"
}

selects()
{
	on_system "$@" -o pid,ppid,comm
}

sorts_by()
{
	on_zoo -o pid,comm --sort "$1"
}

every_column()
{
	columns=$(taskdiag ps --list-columns | awk '$1 == "rqwait" { exit } { print $1 }')
	# Without I/O accounting procps prints zeros.
	[ -e /proc/self/io ] || columns=$(echo "$columns" | grep -vE '^[rw]c?(chars|ops|bytes)$')
	[ "$wchan" = wchan ] || columns=$(echo "$columns" | grep -vE '^w(chan|name)$')
	[ "$(echo "$columns" | wc -l)" -gt 100 ] || return
	# procps overruns an array if it is given them all at once.
	for list in $(echo "$columns" | grep -vE '^(.cpu|c|etimes?|[pu]ss)$' | xargs -n 35 | tr ' ' ,)
	do
		on_zoo "$@" -o "pid,$list" || return
	done
	on_zoo "$@" -o pid,%cpu,pcpu,c,etime,etimes
}

# The observer takes its own share of the pages of libc, and each touches different ones.
shared_memory()
{
	same "$(ps -o pss,uss -p 2)" "$(taskdiag ps -o pss,uss -p 2)" || return
	echo "$(ps h -o pss,uss -p "$large") $(taskdiag ps h --wait -o pss,uss,rss -p "$large")" |
		awk 'function near(a, b) { return a - b < 64 && b - a < 64 }
		     { print; exit !(near($1, $3) && near($2, $4) && $4 < $3 && $3 < $5) }'
}

kernel_threads()
{
	on_system -p 2 --ppid 2 -o pid,stat,ni,rtprio,cls,vsz,rss,pss,tty,exe,comm:40,args
}

c_locale()
{
	LC_ALL=C on_zoo -o pid,comm,args:40,pid
}

narrow_screens()
{
	for width in 10 33 80; do
		COLUMNS=$width each on_zoo u "-o pid,pending,blocked,comm" "f -o vsz:3,user,args" ||
			return
	done
	COLUMNS=40 each on_zoo "-w -o args" "-ww -o args" "uww" "--width 60 -o pid,args"
}

# with_age SECONDS COMMAND...: as if the machine had booted that much earlier.
with_age()
{
	# Whole seconds, since procps can lose a hundredth in turning them into ticks.
	awk -v age="$1" '{ printf "%d.00 0\n", $1 + age }' /proc/uptime > "$tmp/uptime"
	awk -v age="$1" '$1 == "btime" { $2 = sprintf("%d", $2 - age) } 1' /proc/stat > "$tmp/stat"
	# procps reads those files, and taskdiag the clock.
	clock="env LD_PRELOAD=$(dirname "$(command -v zoo)")/stopped_clock.so
	       UPTIME=$(cut -d . -f 1 "$tmp/uptime") BTIME=$(sed -n 's/^btime //p' "$tmp/stat")"
	shift
	mount --bind "$tmp/uptime" /proc/uptime && mount --bind "$tmp/stat" /proc/stat && "$@"
	status=$?
	umount /proc/uptime /proc/stat
	return "$status"
}

old_processes()
{
	for age in 4000 200000 40000000; do
		TZ=XYZ-5:30 with_age "$age" on_zoo -o etime,etimes,start,lstart,stime,bsdstart,pid ||
			return
	done
}

# With threads procps sorts only under H, and shows leaders alone under -L and -T.
sorted_threads()
{
	on_zoo H -o pid,tid,ni --sort -ni,tid &&
		same "$(cat "$tmp/ours")" \
		     "$(taskdiag ps -L -o pid,tid,ni --sort -ni,tid -p "$zoo"; echo "status $?")"
}

many_selectors()
{
	agrees -o pid -p "$(seq -s , 4000000 4002100),$plain" &&
		agrees -o pid -C "$(seq -s , 300),plain"
}

as_ordinary_user()
{
	prefix=as_user each on_zoo u "-o pid,$wchan,exe,netns,cgroup" &&
		prefix=as_user each selects x a ""
}

with_hidepid()
{
	mount -o remount,hidepid="$1" /proc && prefix=as_user selects -e
	status=$?
	mount -o remount,hidepid=0 /proc
	return "$status"
}

deleted_executable()
{
	cp "$(command -v sleep)" "$tmp/sleep"
	"$tmp/sleep" 1000 &
	sleeper=$!
	echo "$sleeper" >> "$tmp/started"
	await grep -qx sleep "/proc/$sleeper/comm" && rm "$tmp/sleep" &&
		agrees -o exe -p "$sleeper" && has 'sleep \(deleted\)' "$(cat "$tmp/ours")"
}

in_cgroup()
{
	mkdir "$cgroups/ps test" && echo "$plain" > "$cgroups/ps test/cgroup.procs" &&
		on_zoo -o cgroup:9,cgroup && has '0::/ps test$' "$(cat "$tmp/ours")"
	status=$?
	echo "$plain" > "$cgroups/cgroup.procs"
	rmdir "$cgroups/ps test"
	return "$status"
}

open_zoo
prefix='' lists_itself='' wchan=wchan
# On a kernel without it, procps prints "?" for our "-".
[ -e /proc/self/wchan ] || wchan='tty'

check "every column" every_column
check "every column of threads" every_column -L
check "pss and uss" shared_memory
check "formats" each on_zoo "" -f u w "-f w" -L -T -fL -fT "u -L" "u -T" H
check "headings and widths" each on_zoo "-o pid=,comm=" "-o pid= -o comm" --no-headers "h -o pid" \
	"-o pid=PROCESS-ID,user:3,uid:2,comm:4=N,pmem:2,c:1,$wchan:12,suser,ppid:200,user"
check "columns split by spaces" on_zoo -o "pid ppid,comm"
check "the C locale" c_locale
check "narrow screens" narrow_screens
check "old processes" old_processes
check "kernel threads" kernel_threads
check "a deleted executable" deleted_executable
check "selectors" each selects -e -A ax a -a x "" "-p $plain" "p $plain" "--ppid $keeper" \
	"-s $on_terminal" "-u 1000" "-U nobody" "-C link,plain" "-C fifteen-letters-and-more" \
	"-C fifteen" "-C kthreadd"
check "selectors add up" each selects "-p $plain -p $zombie -C twig -u 1000" \
	"--ppid $chain -s $on_terminal" "a -p $plain"
check "pids without an option" agrees "$plain" "$zombie"
check "selectors of threads" each agrees "-L -u 1001" "-L -C threaded" "-T --ppid $keeper"
check "lists beyond the kernel's limits" many_selectors
check "no match" each agrees "-p 4000000" "-p $((threaded + 1))" "-C nobody-has-it -o pid="
check "the whole system" each on_system aux -ef -eLf "-e -o pid,ppid,pgid,sid,comm" "-axo pid,comm"
check "sorting" each sorts_by -pid rss,-pid -vsz comm -args user,-pid tty stat -pri ni blocked \
	+start_time -time,%mem
check "sorted threads" sorted_threads
check "trees" each on_zoo --forest uf -H "--forest -o comm,args:30,pid"
check "the tree of the system" on_system -e --forest -o pid,ppid,comm
check "an ordinary user" as_ordinary_user
if grep -q ' /proc .*hidepid' /proc/mounts; then
	skip "hidepid" "/proc has its own setting"
else
	check "hidepid" each with_hidepid 1 2
fi
cgroups=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)
if [ -n "$cgroups" ]; then
	check "a cgroup" in_cgroup
else
	skip "a cgroup" "no cgroup v2"
fi
finish
