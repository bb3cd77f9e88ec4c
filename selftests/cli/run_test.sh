#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The programs of procps under taskdiag run, against themselves without it.
# shellcheck disable=SC2016,SC2119,SC2154,SC2317

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/tap.sh"
# shellcheck source=selftests/lib/client.sh
. "$(dirname "$0")/client.sh"
# shellcheck source=selftests/lib/ps.sh
. "$(dirname "$0")/ps.sh"

taskdiag run true 2> /dev/null
if [ $? = 125 ] || ! LD_TRACE_LOADED_OBJECTS=1 pids_check 2>&1 | grep -q 'libproc2.* => /'; then
	echo "1..0 # SKIP built without libproc2's header, or run without its library"
	exit 4
fi
ours='taskdiag run ps'

# every_item [COMMAND]...: also of two kernel threads and of a thread that is no leader.
every_item()
{
	# shellcheck disable=SC2046
	"$@" taskdiag run pids_check items $(echo "$zoo" | tr , ' ') "$reordering" 2 \
		"$(grep -l '^ksoftirqd/0' /proc/[0-9]*/comm | cut -d / -f 3)" "$odd_thread"
}

items_in_cgroups()
{
	dir="$cgroups/lxc.payload.outer/lxc.payload.web/a:name=é b"
	mkdir -p "$dir" && echo "$plain" > "$dir/cgroup.procs" &&
		taskdiag run pids_check items "$plain" &&
		same "$plain" "$(taskdiag run pgrep --cgroup "${dir#"$cgroups"}")"
	status=$?
	echo "$plain" > "$cgroups/cgroup.procs"
	rmdir "$dir" "${dir%/*}" "${dir%/*/*}"
	return "$status"
}

delegated_items()
{
	expected="ADDR_CURR_EIP ADDR_CURR_ESP AUTOGRP_ID AUTOGRP_NICE OOM_SCORE PROCESSOR_NODE
		  SD_MACH SD_OUID SD_SEAT SD_SESS SD_SLICE SD_UNIT SD_UUNIT SMAP_SWAP SMAP_SWAP_PSS"
	grep -sq '^0::' /proc/self/cgroup && [ "$(wc -l < /proc/self/cgroup)" = 1 ] ||
		expected="$expected CGNAME CGROUP CGROUP_V LXCNAME"
	[ -e /proc/self/wchan ] || expected="$expected WCHAN_NAME"
	same "$(echo "$expected" | xargs -n 1 | sort)" "$(taskdiag run pids_check delegated | sort)"
}

with_hidepid()
{
	mount -o remount,hidepid="$1" /proc && as_user taskdiag run pids_check lists "$stranger" 1
	status=$?
	mount -o remount,hidepid=0 /proc
	return "$status"
}

# ps asks for every environment, and is given it wherever it could show one.
environments()
{
	each on_zoo e "-o pid e" "-ef -o args" && has 'LANG=日本語' "$(cat "$tmp/ours")" &&
		PS_PERSONALITY=bsd agrees -e -p "$wide" && has 'LANG=日本語' "$(cat "$tmp/ours")"
}

# The same goes for command lines.
command_lines()
{
	for options in "" "-o pid,cmd" -wwoargs "-O ni" -F "-o DefSysV" "-o %a" w -u; do
		# shellcheck disable=SC2086
		agrees -q "$retitled" $options || return
	done
}

# both COMMAND...: it prints the same, and something, with the same status.
both()
{
	same "$("$@"; echo $?)" "$(taskdiag run "$@"; echo $?)" && [ -n "$("$@")" ]
}

top_rows()
{
	for threads in "" -H; do
		set -- top -b -n 2 -d 0.1 -w 200 -c -o -PID ${threads:+"$threads"} \
		       -p "$plain,$hostile,$wide,$threaded,$headless,$large,$zombie,$tired,$real_time"
		same "$("$@" | grep -E '^ *([0-9]|Tasks|Threads)')" \
		     "$(taskdiag run "$@" | grep -E '^ *([0-9]|Tasks|Threads)')" || return
	done
}

top_sees_work()
{
	sh -c 'while :; do :; done' &
	echo $! >> "$tmp/started"
	share=$(taskdiag run top -b -n 2 -d 1 -p $! | awk 'END { print int($9) }')
	kill $!
	[ "$share" -gt 5 ]
}

pgrep_finds()
{
	each "both pgrep" "-l link" "-af idle.in.transaction" "-w -P $keeper" "-a -u 1000" \
		"-n -s $keeper" "-r Z -l" "-t $(ps -o tty= "$foreground")" "-fx \\[zombie\\].*" \
		"-c -v -s $keeper -r SDRIPTt"
}

pkill_signals()
{
	sleep 1234567 &
	await grep -qx sleep "/proc/$!/comm" &&
		same "sleep killed (pid $!)" "$(taskdiag run pkill -e -fx 'sleep 1234567')" || return
	wait $!
	same 143 $?
}

# put OFFSET FORMAT: writes into the record of a login, which has 400 bytes at most.
put()
{
	# shellcheck disable=SC2059
	printf "$2" | dd of=/var/run/utmp bs=1 seek="$1" conv=notrunc
}

w_shows_the_job()
{
	mkdir -p /var/run && mount -t tmpfs run /var/run || return
	put 0 '\7' && put 4 "$(printf '\\%o\\%o\\%o' $((on_terminal % 256)) \
				$((on_terminal / 256 % 256)) $((on_terminal / 65536)))" &&
		put 8 "$(ps -o tty= "$on_terminal")" && put 44 root && put 399 '\0' &&
		has '^root +pts/.* zoo$' "$(taskdiag run w -h)" &&
		same "$(w -hs | awk '{ print $1, $2, $NF }')" \
		     "$(taskdiag run w -hs | awk '{ print $1, $2, $NF }')"
	status=$?
	umount /var/run
	return "$status"
}

# opens_of COMMAND...: how many files of process 1 it opens.
opens_of()
{
	strace -f -o "$tmp/trace" -e trace=%file "$@" > /dev/null
	grep -c '"/proc/1/' "$tmp/trace"
}

reads_no_files()
{
	set -- "ps aux" "ps -eLf" "top -b -n 1"
	# pgrep always wants the cgroup, which is left to libproc2 unless it is of version 2.
	! grep -qs ^0:: /proc/self/cgroup || set -- "$@" "pgrep -f x"
	for command; do
		# shellcheck disable=SC2086
		same 0 "$(opens_of taskdiag run $command)" || return
	done
	same 0 "$(opens_of taskdiag run sh -c 'ps -e | wc')" && [ "$(opens_of ps -e)" -gt 0 ]
}

without_the_module()
{
	mount --bind /dev/null /proc/task-diag || return
	on_zoo u && both pgrep link
	status=$?
	umount /proc/task-diag
	return "$status"
}

another_version()
{
	library=$(LD_TRACE_LOADED_OBJECTS=1 ps | awk '/libproc2/ { print $3 }')
	mkdir "$tmp/lib" && cp "$library" "$tmp/lib/${library##*/}.9.9" &&
		ln -s "${library##*/}.9.9" "$tmp/lib/${library##*/}" || return
	export LD_LIBRARY_PATH="$tmp/lib"
	on_zoo u && [ "$(opens_of taskdiag run ps -e)" -gt 0 ] && ! grep /proc/task-diag "$tmp/trace"
}

# stuck LOCK COMMAND: what the shell command prints while that lock of $plain is held.
stuck()
{
	with_lock "$1" "$plain" timeout -s KILL 200 taskdiag run sh -c "$2" 2>&1 | xargs
}

stuck_tasks_are_listed()
{
	same "[plain] <busy> <busy> [plain] <busy> $plain plain" "$(stuck mmap "
		ps e -o args= -p $plain; top -bcn 1 -w 200 -p $plain | grep -o '.plain.*'
		pgrep -lx plain")" &&
		same "S plain <busy>" "$(stuck exec "ps -o s=,comm=,exe= -p $plain")"
}

pkill_spares_them()
{
	notice="pkill: skipping $plain: its command line cannot be read"
	same "$notice 1 $notice 1" "$(stuck mmap "
		pkill -STOP -P $keeper -f 'plai[n]|bus[y]'; echo \$?
		echo $plain > $tmp/pid; pkill -0 -F $tmp/pid --ful '.*'; echo \$?")" &&
		same S "$(ps -o s= "$plain")"
}

# The stuck shell is between pgrep and one that matches.
pgrep_spares_all_ancestors()
{
	echo 'with_lock mmap $$ taskdiag run pgrep -A -f "oute[r] marker" & wait' > "$tmp/inner"
	same "" "$(sh -c "sh $tmp/inner; : outer marker" 2>&1)"
}

statuses()
{
	same "7 127 126" "$(for command in "sh -c 'exit 7'" no-such-program /proc; do
		eval "taskdiag run $command" 2> /dev/null
		echo $?
	done | xargs)" &&
		cp "$(command -v taskdiag)" "$tmp" &&
		has 'taskdiag-procps.so is missing.* 125$' \
		    "$({ "$tmp/taskdiag" run ps; echo $?; } 2>&1 | tr '\n' ' ' | sed 's/ $//')" &&
		has 'taskdiag-procps.so:libc.so.6$' \
		    "$(LD_PRELOAD=libc.so.6 taskdiag run sh -c 'echo $LD_PRELOAD')"
}

# check_with PROGRAM NAME COMMAND...: busybox has programs of the same names.
check_with()
{
	if "$1" -V 2>&1 | grep -qE 'procps|strace --'; then
		shift
		check "$@"
	else
		skip "$2" "no $1"
	fi
}

open_zoo
odd_thread=$(grep -lx 'odd thread' /proc/"$threaded"/task/*/comm | cut -d / -f 5)
cgroups=$(awk '$3 == "cgroup2" { print $2; exit }' /proc/mounts)

check "every item" every_item
check "every item for a user, in the C locale" every_item env LC_ALL=C as_user
if [ -n "$cgroups" ]; then
	check_with pgrep "the items of a cgroup" items_in_cgroups
else
	skip "the items of a cgroup" "no cgroup v2"
fi
check "the items that grow" taskdiag run pids_check growth
check "none grows because the module arrives" taskdiag run pids_check arrival
check "the items that are delegated" delegated_items
check "each call lists the same tasks" taskdiag run pids_check lists "$zombie" "$threaded" 4000000 \
	"$zombie" "$odd_thread"
check "without kernel threads" env LIBPROC_HIDE_KERNEL=1 taskdiag run pids_check lists 2 "$plain"
if grep -q ' /proc .*hidepid' /proc/mounts; then
	skip "hidepid" "/proc has its own setting"
else
	check "hidepid" each with_hidepid 1 2
fi
check "a task that ends between the two lists" taskdiag run pids_check ending
check "the rules of the calls" taskdiag run pids_check calls
check_with ps "ps" each on_zoo u -lL m "f --sort -rss" "-o pid,oom,unit,supgrp,args"
check_with ps "ps of the whole system" on_system -ef
check_with ps "environments" environments
check_with ps "command lines" command_lines
check_with top "top" top_rows
check_with top "top sees work" top_sees_work
check_with pgrep "pgrep" pgrep_finds
check_with pkill "pkill" pkill_signals
check_with w "w" w_shows_the_job
check_with strace "no file of a task is read" reads_no_files
check_with pgrep "without the module" without_the_module
check_with strace "another version of libproc2" another_version
if reason=$(load-module.sh hold_lock); then
	check_with top "stuck tasks are listed" stuck_tasks_are_listed
	check_with pkill "pkill spares them" pkill_spares_them
	check_with pgrep "-A looks past a stuck ancestor" pgrep_spares_all_ancestors
else
	skip "stuck tasks" "$reason"
fi
check "statuses" statuses
finish
