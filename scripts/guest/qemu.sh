# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # it shares the variables of scripts/vm
# How scripts/vm runs a guest in QEMU.

# QEMU restores the terminal as it ends.
readonly stop_signal=TERM

# /dev/kvm can exist and open on a CPU that cannot run guests.
has_kvm()
{
	[[ -r /dev/kvm && -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo
}

# Replaces this shell with the guest, under the accelerator $1.
exec_guest()
{
	local qemu=(qemu-system-x86_64 -nodefaults -display none -nic none -no-reboot
		    -m "$memory" -kernel "$image" -initrd "$work/initramfs")
	local cmdline="$common_cmdline no_timer_check" output=stdio,id=out,signal=off

	# ERMS would tell the kernel that "rep movsb" is the fastest way to copy. The
	# emulator runs it a byte at a time, so that it is the slowest. It also
	# translates a program anew for each address that it is loaded at.
	case $1 in
	kvm)	qemu+=(-accel kvm -cpu host -smp 2) ;;
	tcg)	qemu+=(-accel "tcg,thread=multi" -cpu "max,erms=off" -smp 2)
		cmdline+=" norandmaps" ;;
	icount)	qemu+=(-accel tcg -icount "shift=0,sleep=off" -cpu max -smp 1) ;;
	esac
	# In 6.12, an interrupt while the CPU is being identified can make KASAN take a
	# five-level address for a wild one.
	! has_option KASAN || cmdline+=" no5lvl"
	[[ -z $command ]] || output=file,id=out,path=$work/out
	[[ -z $gdb ]] || qemu+=(-gdb "unix:gdb.socket,server=on,wait=off")

	# The name of a socket must be short, so it is relative.
	cd "$work" || exit
	exec setpriv --pdeathsig KILL "${qemu[@]}" -append "$cmdline TASK_DIAG_ACCEL=$1$append" \
		-serial "file:$work/console" -chardev "$output" -serial chardev:out \
		-serial "file:$work/err" -serial "pipe:$work/control"
}

gdb_attach_commands()
{
	[[ ! -e $kdir/vmlinux ]] || echo "file $kdir/vmlinux"
	printf '%s\n' "cd $work" "target remote ./gdb.socket" "cd $top"
}

run_guest()
{
	if [[ $icount ]]; then
		boot icount "$boot_seconds"
		return
	fi
	if has_kvm; then
		boot kvm 30
		! grep -q 'vm: booted' "$work/console" || return 0
		say "the guest does not boot under KVM; emulating instead"
	fi
	boot tcg "$boot_seconds"
}
