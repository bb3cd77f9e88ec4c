#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every other result rests on these two: scripts/vm must tell the ways in which
# a guest can end apart, and count-tap.awk must miss no failure. An argument
# names the kernel to boot.
# shellcheck disable=SC2317 # "check" calls the functions

top=$(dirname "$0")/../..
kernel=${1:-6.12}
# shellcheck source=selftests/lib/tap.sh
. "$top/selftests/lib/tap.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# guest STATUS ERRORS ARGUMENT...: scripts/vm gives STATUS, and says ERRORS.
guest()
{
	expected=$1 errors=$2
	shift 2
	"$top/scripts/vm" -k "$kernel" --bare -m 256M "$@" > "$work/out" 2> "$work/err" < /dev/null
	status=$?
	cat "$work/err"
	same "$expected" "$status" && grep -q "$errors" "$work/err"
}

passes_with_its_output()
{
	guest 0 '^to errors$' -- 'sleep 1000 & printf "to\toutput\n"; echo to errors >&2' &&
		same "$(printf 'to\toutput')" "$(cat "$work/out")"
}

keeps_the_order_of_both_streams()
{
	# shellcheck disable=SC2016 # the guest expands it
	"$top/scripts/vm" -k "$kernel" --bare -m 256M \
		-- 'for n in $(seq 1 2 999); do echo $n; echo $((n + 1)) >&2; done' \
		> "$work/out" 2>&1 < /dev/null
	same "$(seq 1000)" "$(grep -v '^[a-z]*: ' "$work/out")"
}

# Each answer must arrive before the next question is sent. Then come all the bytes
# there are, more of them than a port buffers and without a last newline.
converse()
{
	for question in one two; do
		echo "$question"
		read -r answer <&3 && same "got $question" "$answer" >&2 || return
	done
	cat "$work/bytes"
}

takes_input_and_gives_files()
{
	python3 -c 'import sys; sys.stdout.buffer.write(bytes(range(256)) * 20 + bytes(5000))' \
		> "$work/bytes"
	mkfifo "$work/answers"
	# shellcheck disable=SC2016,SC2094 # the guest expands it, and the file is a pipe
	converse 3< "$work/answers" |
		"$top/scripts/vm" -k "$kernel" --bare -m 256M -t 60 --stdin -o "$work/new/dir" -- '
			for turn in 1 2; do read -r line; echo "got $line"; done
			mkdir /out/sub; cat > "/out/sub/a copy"; exit 3' > "$work/answers"
	same 3 $? && cmp "$work/bytes" "$work/new/dir/sub/a copy"
}

# The command is one request, so gdb sees it only if it waits for gdb.
stops_at_a_breakpoint()
{
	mkfifo "$work/said"
	"$top/scripts/vm" -k "$kernel" -m 256M -t 120 --gdb -- 'taskdiag dump -p 1' \
		2> "$work/said" < /dev/null &
	{
		attach=$(sed -n '/attach with: /{s/.*attach with: //p;q}')
		$attach -nx -batch -ex 'break td_request_command' -ex continue \
			-ex 'print nlh->nlmsg_flags & 1' -ex delete -ex detach > "$work/out" 2>&1
		cat - "$work/out"
	} < "$work/said"
	wait $! || return
	line=$(sed -n 's/.*Breakpoint 1,.* at .*request\.c:\([0-9]*\)$/\1/p' "$work/out")
	source=$(sed -n "${line:?}p" "$top/kmod/engine/request.c")
	# shellcheck disable=SC2016 # gdb's name for its first value
	grep -qxF "$(printf '%s\t%s' "$line" "$source")" "$work/out" && grep -qxF '$1 = 1' "$work/out"
}

# after_bad_boot CONSOLE STATUS ERRORS: the first emulated boot prints CONSOLE and ends.
after_bad_boot()
{
	qemu=qemu-system-$(uname -m)
	mkdir -p "$work/bin"
	printf '%b\n' "$1" > "$work/bad"
	cat > "$work/bin/$qemu" <<-END
		#!/bin/sh
		case "\$*" in *"-accel kvm"*) exit ;; esac
		mv "$work/bad" console || exec $(command -v "$qemu") "\$@"
	END
	chmod +x "$work/bin/$qemu"
	(PATH=$work/bin:$PATH kernel=6.12 && guest "$2" "$3" -- 'exit 5')
}

# Each write makes the kernel patch its code. On a busy host, one write in a few hundred leaves QEMU
# with a stale breakpoint: see selftests/module/stale_int3.c.
outlives_patching()
{
	# shellcheck disable=SC2016 # the guest expands it
	"$top/scripts/vm" -m 256M --no-module -- '
		[ "$TASK_DIAG_ACCEL $(uname -m)" != "tcg x86_64" ] || ls -d /sys/module/stale_int3 || exit
		while usleep 50; do :; done &
		for turn in $(seq 500); do
			echo $((turn % 2)) > /proc/sys/kernel/sched_schedstats || exit
		done' < /dev/null
}

# counts SUMMARY STATUS LOG...: each LOG has "|" between its lines.
counts()
{
	summary=$1 expected=$2 logs=0
	shift 2
	rm -f "$work"/*.tap
	for log; do
		logs=$((logs + 1))
		echo "$log" | tr '|' '\n' > "$work/$logs.tap"
	done
	awk -f "$top/scripts/check/count-tap.awk" "$work"/*.tap > "$work/out"
	same "$expected" $? && same "$summary" "$(tail -n 1 "$work/out")"
}

check "vm: a pass" passes_with_its_output
check "vm: output and errors in one file" keeps_the_order_of_both_streams
check "vm: a failure" guest 7 '^broken$' -- 'echo broken >&2; exit 7'
check "vm: a hung guest" guest 124 'the guest hung' -t 1 -- 'sleep 1000'
check "vm: a lost guest" guest 124 'the guest was lost' -- 'reboot -f'
check "vm: a kernel warning outweighs a pass" guest 123 'WARNING: planted' \
	-- 'echo "<4>WARNING: planted" > /dev/kmsg'
check "vm: stale code at boot is the emulator's fault" after_bad_boot 'Oops: int3: 0000' 5 again
check "vm: no other boot is repeated" after_bad_boot 'Oops: 0000' 124 'was lost'
check "vm: nor is a command" after_bad_boot 'vm: booted\nOops: int3: 0000' 123 'reported a fault'
check "vm: a guest outlives the patching of its scheduler" outlives_patching
check "vm: a guest that cannot start" guest 125 'no such file' -f "$work/missing" -- true
check "vm: input comes in, and files come out" takes_input_and_gives_files
check "vm: gdb stops in the module" stops_at_a_breakpoint
check "vm: UML counts no instructions" guest 125 'icount takes QEMU' -k uml --icount -- true
check "vm: gdb needs the module" guest 125 'module loaded' --gdb -- true

check "count: nested cases, not their program" counts "2 passed, 0 failed, 1 skipped" 0 \
	'# ok 1 a|# ok 2 b # SKIP why|# ok 3 c|ok 1 selftests: x'
check "count: a failed case, once" counts "1 passed, 1 failed, 0 skipped" 1 \
	'# ok 1 a|# not ok 2 b|not ok 1 selftests: x # exit=1'
check "count: a failed case in a program that passes" counts "0 passed, 1 failed, 0 skipped" 1 \
	'# not ok 1 a|ok 1 selftests: x'
check "count: a crash after passes" counts "1 passed, 2 failed, 0 skipped" 1 \
	'# not ok 1 a|not ok 1 selftests: x|# ok 1 a|not ok 2 selftests: y # TIMEOUT'
check "count: programs without cases" counts "1 passed, 0 failed, 1 skipped" 0 \
	'ok 1 selftests: x|ok 2 selftests: y # SKIP'
check "count: a guest lost in the middle of a program" counts "1 passed, 1 failed, 0 skipped" 1 \
	'# ok 1 a|not ok 0 6.12 # exit=124'
check "count: logs add up, and do not mix" counts "2 passed, 0 failed, 0 skipped" 0 \
	'# ok 1 a' 'ok 1 b'
check "count: diagnostics are not cases" counts "1 passed, 0 failed, 0 skipped" 0 \
	'# # not ok 1 quoted|# okay|# ok 1 a|ok 1 selftests: x'
check "count: a mistyped case, beside a test that passes" counts "1 passed, 1 failed, 0 skipped" 1 \
	'1..1|ok 1 a' 'TAP version 13|1..0' '1..0 # SKIP why'
check "count: nothing ran" counts "0 passed, 0 failed, 0 skipped" 1 'TAP version 13'
finish
