#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Counts the instructions of the frame in which a chain of processes has died under top.
set -eu

await()
{
	until "$@"; do
		sleep 0.01
	done
}

is_named()
{
	grep -qx "$2" "/proc/$1/comm"
}

has_frames()
{
	[ "$(wc -l < /tmp/frames)" -ge "$1" ] && grep -q '^State:.S' "/proc/$top/status"
}

run_time()
{
	cut -d ' ' -f 1 "/proc/$top/schedstat"
}

# top is stopped while the chain dies, so that all of it falls in the second frame.
cost_of()
{
	burden chain "$1" > /dev/null &
	chain=$!
	await is_named "$chain" ready
	: > /tmp/frames
	taskdiag top --json -d 0.5 -p 1 > /tmp/frames &
	top=$!
	await has_frames 1
	kill -STOP "$top"
	kill -USR1 "$chain"
	await is_named "$chain" alone
	before=$(run_time)
	kill -CONT "$top"
	await has_frames 2
	echo $(($(run_time) - before))
	kill "$top" "$chain"
}

small=$(cost_of 1000)
large=$(cost_of 4000)
echo "1,000 processes: $small instructions; 4,000: $large"
[ "$large" -le $((6 * small)) ]
