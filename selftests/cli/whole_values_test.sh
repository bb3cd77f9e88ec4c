#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Long names, odd processes and the client's own arguments come out whole and true.
# shellcheck disable=SC2016,SC2317

[ "$HEADLESS" ] || [ "$(id -u)" != 0 ] || exec "$(dirname "$0")/specimens" \
	HEADLESS OWNED CROWDED -- "$0"
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/tap.sh"
# shellcheck source=selftests/lib/client.sh
. "$(dirname "$0")/client.sh"

frame()
{
	taskdiag top -b -n 1 -d 0 "$@"
}

first_thread_has_ended()
{
	page=$(taskdiag show "$HEADLESS")
	has '^  state +alive' "$page" && ! has '^  exit ' "$page" &&
		has " S .* specimens$" "$(frame -p "$HEADLESS")" || return
	zombies=$(cat /proc/[0-9]*/status | awk '
		/^State:/ { zombie = $2 == "Z" } /^Threads:/ { n += zombie && $2 == 1 } END { print n }')
	has " $zombies zombie$" "$(frame)" && has " $zombies zombie$" "$(frame -H)"
}

long_kernel_thread_name()
{
	name=$(cat "/proc/$kthread/comm")
	has "^ +$kthread .* $name$" "$(frame --filter "$name")" &&
		has " \\[$name\\]$" "$(frame -c -p "$kthread")" &&
		same "\"$name\"" "$(member comm "$(frame --json -p "$kthread")")"
}

long_user=a.very.long.name@directory.example.org

with_long_user()
{
	unshare -m sh -c 'mount --bind "$0" /etc/passwd && taskdiag "$@"' "$tmp/passwd" "$@"
}

long_user_name()
{
	echo "$long_user:x:1000:1000::/:/bin/sh" > "$tmp/passwd"
	same "{\"user\":\"$long_user\"}" "$(with_long_user ps --json -o user -p "$OWNED")" &&
		same "$long_user" "$(with_long_user ps -o user:40= -p "$OWNED")" &&
		same "1000     S" "$(with_long_user ps -o user=,s= -p "$OWNED")" &&
		has "^  user +$long_user \\(1000\\)$" "$(with_long_user show "$OWNED")" &&
		has "^ +$OWNED " "$(with_long_user top -b -n 1 -d 0 --filter example.org)"
}

own_arguments()
{
	same "taskdiag ps -o args:80=,s= -C taskdiag R" \
	     "$(taskdiag ps -o args:80=,s= -C taskdiag | xargs)"
}

show_counts_in_flat_memory()
{
	few=$(peak_kib taskdiag show "$OWNED") && many=$(peak_kib taskdiag show "$CROWDED") &&
		has "^  mappings +$(grep -vc vsyscall "/proc/$CROWDED/maps")$" "$(cat "$tmp/out")" &&
		echo "$few KiB, then $many" && [ "$many" -lt $((few + 1024)) ]
}

kthread=$(grep -lE '^[a-z_]{16,}$' /proc/[0-9]*/comm | head -n 1 | cut -d / -f 3)

check "a process whose first thread has ended" first_thread_has_ended
if [ "$kthread" ]; then
	check "a long name of a kernel thread" long_kernel_thread_name
else
	skip "a long name of a kernel thread" "this kernel has none"
fi
check "a long name of a user" long_user_name
check "the client's own arguments" own_arguments
check "show counts mappings in flat memory" show_counts_in_flat_memory
finish
