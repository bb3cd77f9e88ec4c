#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# taskdiag watch: its lines, its end on a signal, and its summary of a command.
# shellcheck disable=SC2119,SC2154,SC2317

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/tap.sh"
# shellcheck source=selftests/lib/client.sh
. "$(dirname "$0")/client.sh"

is_waiting()
{
	[ "$(taskdiag ps -o syscall= -p "$watch")" = ppoll ]
}

# start_watch OPTION...: returns after the first sample.
start_watch()
{
	taskdiag watch "$@" > "$tmp/lines" 2> "$tmp/errors" &
	watch=$!
	echo "$watch" >> "$tmp/started"
	await is_waiting
}

stop_watch()
{
	kill "$watch" && wait "$watch"
}

sees()
{
	await grep -E -e "$1" "$tmp/lines"
}

a_life()
{
	start_watch -d 0.1 --period 3 -g sched,cmdline --comms sleep || return
	sleep 1000 &
	# A sample can fall inside the exec, where the name is new and the arguments are yet to come.
	sees "^[0-9:.]{12} started +$! sleep " && sees " $! sleep .*cmdline=\"sleep 1000\"" &&
		await grep -q '^State:.S' /proc/$!/status && renice -n 5 -p $! &&
		sees " changed +$! sleep .*sched.nice=5 "
	status=$?
	kill $!
	wait $!
	sees " exited +$! sleep" && stop_watch && return "$status"
}

# The only sample after the first is the one that the signal asks for.
brief_tasks_and_a_signal()
{
	start_watch -d 1000 --json --comms brief || return
	for _ in 1 2 3; do
		"$tmp/brief"
	done
	stop_watch && same "" "$(cat "$tmp/errors")" && same 3 "$(wc -l < "$tmp/lines")" &&
		same 3 "$(grep -cE '^\{"event":"exited","time":[0-9.]+,"pid":.*"state":"X".*"final":\{"end_time":[0-9]+,"process_comm":"brief"\},"final_rss_peak":[1-9][0-9]+,"stat":' "$tmp/lines")"
}

as_a_user_by_netlink()
{
	as_user taskdiag watch -t netlink -n 1 -d 0 --initial --json -p "$plain" -g mem > "$tmp/lines" &&
		same "$(taskdiag dump -p "$plain" -g base,mem)" \
		     "$(sed 's/"event":"started","time":[0-9.]*,//' "$tmp/lines")"
}

# What a task has of its shared pages moves when another process maps one, as the watch does.
idle_tasks_are_no_news()
{
	sharing=' mem_stat\.(pss|shared|private|referenced)[a-z_]*=[0-9]+'
	taskdiag watch -n 3 -d 0 --period 1 -g all --pids "$plain,$threaded,$stopped" > "$tmp/lines" &&
		same "" "$(grep -vE " changed +[0-9]+ [a-z]+($sharing)+\$" "$tmp/lines")"
}

hostile_names()
{
	taskdiag watch -n 1 -d 0 --initial -g all --pids "$hostile,$reordering" > "$tmp/lines" &&
		has_no_control_bytes "$tmp/lines" && same 2 "$(wc -l < "$tmp/lines")"
}

under_hidepid()
{
	unshare -m sh -c "mount -t proc -o hidepid=4 proc /proc && $*"
}

says_what_it_cannot_see()
{
	has 'between two samples will be missed: .+' "$(under_hidepid taskdiag watch -n 1 -d 0 2>&1)" &&
		has '\(not seen\)$' "$(under_hidepid taskdiag watch --summary -d 1000 "$tmp/brief" 2>&1)"
}

# An orphan counts, and a task of the same name that another has started does not.
summary_by_program()
{
	mkfifo "$tmp/there" "$tmp/back"
	(read -r _ < "$tmp/there" && "$tmp/brief" && echo > "$tmp/back") &
	taskdiag watch --summary --json -d 0.1 -- sh -c "$tmp/brief; sh -c '$tmp/brief; exit'
		($tmp/brief &) | cat; echo > $tmp/there; read -r _ < $tmp/back; exit 7" > "$tmp/lines"
	same 7 $? && row=$(grep '"program":"brief"' "$tmp/lines") && same 3 "$(member processes "$row")" &&
		has '"rss_peak":[1-9]' "$row" && has '"program":"cat"' "$(cat "$tmp/lines")"
}

# The shell's "times" has the same command's time from the kernel, without that of the watch.
# On one CPU, the shell reads no child's time before that is whole. The margins are for rounding.
summary_adds_up()
{
	taskset 1 taskdiag watch --summary sh -c "for i in 1 2 3 4 5; do $tmp/brief; done; times" \
		> "$tmp/lines" &&
		has '^[0-9.]+ s elapsed, [0-9.]+ s on a CPU.* 6 processes$' "$(cat "$tmp/lines")" &&
		awk '{ print } NR == 2 { gsub(/[ms]/, " "); kernel = 60 * ($1 + $3) + $2 + $4 }
		     $NF == "brief" { ours = $1 }
		     END { exit !(ours >= 0.98 * kernel - 0.01 && ours <= 1.02 * kernel + 0.03) }' "$tmp/lines"
}

summary_ends()
{
	taskdiag watch --summary no-such-program 2> "$tmp/errors"
	same "127 taskdiag watch: cannot run no-such-program: No such file or directory" \
	     "$? $(tail -n 1 "$tmp/errors")" || return
	start_watch --summary sh -c "echo \$\$ >> $tmp/started; exec sleep 1000" || return
	await sh -c "taskdiag ps -o comm= --ppid $watch | grep -x sleep"
	stop_watch
	same 143 $? && has ' sleep$' "$(cat "$tmp/lines")"
}

cat > "$tmp/brief" <<- 'END'
	#!/bin/sh
	i=0
	while [ $((i += 1)) -lt 1000 ]; do :; done
END
chmod +x "$tmp/brief"
open_zoo

check "a task starts, changes and exits" a_life
if has_exit_records; then
	check "brief tasks are printed on a signal" brief_tasks_and_a_signal
	check "a summary by program" summary_by_program
	check "a summary adds up" summary_adds_up
else
	skip "brief tasks, and summaries" "there are no exit records"
fi
check "a record is that of dump, for a user by netlink too" as_a_user_by_netlink
check "idle tasks are no news" idle_tasks_are_no_news
check "hostile names" hostile_names
check "it says what it cannot see" says_what_it_cannot_see
check "a summary ends on a failure or a signal" summary_ends
finish
