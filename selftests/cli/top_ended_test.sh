#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# taskdiag top -x: tasks that ended, the growth of RSS, and users and cgroups.
# shellcheck disable=SC2119,SC2154,SC2317

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/tap.sh"
# shellcheck source=selftests/lib/client.sh
. "$(dirname "$0")/client.sh"

cgroup=/sys/fs/cgroup/top-test

# A parent that only waits, while one child after another spins for an instant.
start_brief_children()
{
	cat > "$tmp/brief" <<- 'END'
		#!/bin/sh
		i=0
		while [ $((i += 1)) -lt 300 ]; do :; done
	END
	chmod +x "$tmp/brief"
	sh -c "$1 while :; do $tmp/brief; done" &
	parent=$!
	echo "$parent" >> "$tmp/started"
}

# within LOW VALUE HIGH
within()
{
	echo "$*" | awk '{ print; exit !($2 ~ /^-?[0-9.]+$/ && $1 <= $2 && $2 <= $3) }'
}

# The time of the parent's children over the life of COMMAND, as a share of its one frame of 2 s.
children_share()
{
	before=$(sed 's/.*) //' "/proc/$parent/stat" | awk '{ print $14 + $15 }')
	"$@" > "$tmp/frame" || return
	most=$(sed 's/.*) //' "/proc/$parent/stat" | awk "{ print (\$14 + \$15 - $before) / 2 + 10 }")
}

ended_tasks_have_rows()
{
	start_brief_children
	children_share taskdiag top -x --json -n 1 -d 2 --filter brief
	table=$(taskdiag top -bx -n 1 -d 2)
	plain_table=$(taskdiag top -b -n 1 -d 1)
	kill "$parent"
	row=$(grep '"pid":null' "$tmp/frame")
	same 1 "$(echo "$row" | wc -l)" && within 1 "$(member ended "$row")" 100000 &&
		within "$(echo "$most" | awk '{ print $1 / 10 }')" "$(member cpu_percent "$row")" "$most" &&
		has '^ +- root +- X .* brief \([0-9]+ ended\)$' "$table" && has 'zombie, [0-9]+ ended$' "$table" &&
		has ' RSS +GROW COMMAND$' "$table" && ! has ' ended|GROW|CHLD' "$plain_table" > /dev/null
}

under_hidepid()
{
	unshare -m sh -c "mount -t proc -o hidepid=4 proc /proc && $*"
}

children_count_for_the_parent()
{
	start_brief_children
	children_share under_hidepid taskdiag top -x --json -n 1 -d 2 -p "$parent"
	kill "$parent"
	within "$(echo "$most" | awk '{ print $1 / 10 }')" \
	       "$(member children_cpu_percent "$(cat "$tmp/frame")")" "$most"
}

has_frames()
{
	[ "$(grep -c "\"pid\":$parent," "$tmp/frames")" -ge "$1" ]
}

# All of its time reaches the parent at once, long after it was shown on its own row.
an_old_child_is_not_counted_again()
{
	sh -c "sh -c 'echo \$\$ > $tmp/child; while :; do :; done'; exec sleep 1000" &
	parent=$!
	echo "$parent" >> "$tmp/started"
	await test -s "$tmp/child" && child=$(cat "$tmp/child") && sleep 3 && kill -STOP "$child" || return
	unshare -m sh -c "mount -t proc -o hidepid=4 proc /proc &&
		exec taskdiag top -x --json -d 0.5 -p $parent" > "$tmp/frames" &
	await has_frames 1 && kill -9 "$child" && await grep -qx sleep "/proc/$parent/comm" &&
		await has_frames $(($(wc -l < "$tmp/frames") + 2))
	status=$?
	kill -9 $! "$parent"
	[ "$status" = 0 ] &&
		within 0 "$(member children_cpu_percent "$(cat "$tmp/frames")" | sort -n | tail -n 1)" 50
}

busy_ticks()
{
	awk 'NR == 1 { print $2 + $3 + $4 + $7 + $8, $2 + $3 + $4 + $5 + $6 + $7 + $8 + $9 }' /proc/stat
}

# The reader's view has no task but itself, so only /proc/stat can tell of the load.
header_agrees_with_proc_stat()
{
	start_brief_children
	before=$(busy_ticks)
	shown=$(unshare -pf --mount-proc taskdiag top -b -n 1 -d 3 | sed -n '1s/.* cpu \([0-9.]*\)%.*/\1/p')
	after=$(busy_ticks)
	kill "$parent"
	# shellcheck disable=SC2046 # three numbers
	within $(echo "$before $after $shown $(nproc)" |
		awk '{ share = 100 * $6 * ($3 - $1) / ($4 - $2); print share * 0.6, $5, share * 1.4 }')
}

has_grown()
{
	member rss_growth_per_second "$(cat "$tmp/frames")" | awk '$1 > 1e6 { found = 1 } END { exit !found }'
}

rss_grows()
{
	mkfifo "$tmp/fifo"
	dd bs=64M count=1 iflag=fullblock of=/dev/null <> "$tmp/fifo" 2> /dev/null &
	grower=$!
	echo "$grower" >> "$tmp/started"
	: > "$tmp/frames"
	taskdiag top -x --json -d 0.5 -p "$grower" > "$tmp/frames" &
	await grep -q '"rss_growth_per_second":0.0' "$tmp/frames" &&
		head -c 33554432 /dev/zero > "$tmp/fifo" && await has_grown
	status=$?
	kill -9 $! "$grower"
	return "$status"
}

pids()
{
	taskdiag top -b -n 1 -d 0 -o pid "$@" | awk 'NR > 4 { print $1 }' | xargs
}

users_and_command_lines()
{
	same "$stranger" "$(pids -p "$plain,$stranger" -u "$(status_line Uid "$stranger"), 4321")" &&
		same "$plain" "$(pids -p "$plain,$stranger" -u root)" &&
		same "" "$(pids -p "$zoo" --filter 'IDLE in')" &&
		same 1 "$(pids -p "$zoo" -c --filter 'IDLE in' | wc -w)"
}

in_cgroups()
{
	echo "$plain" > "$cgroup/a/cgroup.procs" && echo "$large" > "$cgroup/a/cgroup.procs" &&
		echo "$twig" > "$cgroup/b/cgroup.procs" || return
	same "$twig" "$(pids --cgroup /top-test/b)" && same 3 "$(pids --cgroup "$cgroup" | wc -w)" || return
	row=$(taskdiag top -G --json -n 1 -d 0 --filter top-test/a)
	same '"/top-test/a" 2' "$(member cgroup "$row") $(member tasks "$row")" &&
		same $((($(status_line VmRSS "$plain") + $(status_line VmRSS "$large")) * 1024)) \
		     "$(member rss "$row")" || return

	start_brief_children "echo \$\$ > $cgroup/b/cgroup.procs;"
	table=$(taskdiag top -bG -n 1 -d 2 --cgroup "$cgroup")
	# In some frames a child ends between the sample and the question for its cgroup's path.
	frames=$(taskdiag top -G --json -n 100 -d 0 --cgroup "$cgroup/b")
	kill "$parent"
	same '"/top-test/b"' "$(member cgroup "$frames" | sort -u)" || return
	has '^ +TASKS +%CPU .* CGROUP$' "$table" && has '^ +[23] +[1-9][0-9]+\.[0-9] .* /top-test/b$' "$table"
}

totals_by_cgroup()
{
	mkdir -p "$cgroup/a" "$cgroup/b" || return
	in_cgroups
	status=$?
	for pid in $plain $large $twig; do
		echo "$pid" > "$cgroup/../cgroup.procs"
	done
	await rmdir "$cgroup/b" && rmdir "$cgroup/a" "$cgroup" && return "$status"
}

open_zoo

if has_exit_records; then
	check "tasks that ended have rows" ended_tasks_have_rows
	if [ -e /sys/fs/cgroup/cgroup.procs ]; then
		check "totals by cgroup" totals_by_cgroup
	else
		skip "totals by cgroup" "cgroup2 is not mounted"
	fi
else
	skip "tasks that ended" "there are no exit records"
fi
check "without exit records, children count for the parent" children_count_for_the_parent
check "an old child is not counted again" an_old_child_is_not_counted_again
if [ -e /proc/self/ns/pid ]; then
	check "the header agrees with /proc/stat" header_agrees_with_proc_stat
else
	skip "the header agrees with /proc/stat" "this kernel has no pid namespaces"
fi
check "the growth of RSS" rss_grows
check "users, and a filter on command lines" users_and_command_lines
finish
