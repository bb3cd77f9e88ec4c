#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# usage: load-module.sh NAME [PARAMETER]...
#
# Loads a module unless it is there already: the one beside the tests, as in a
# bundle, or in /lib/modules, as under scripts/vm, or else the installed one.
# If that fails it prints why, in one line fit for a skip.

PATH=$PATH:/usr/sbin:/sbin
name=$1
shift

refuse()
{
	echo "$*" | head -n 1
	exit 1
}

[ ! -d "/sys/module/$name" ] || exit 0
[ "$(id -u)" = 0 ] || refuse "$name is not loaded, and only root can load it"

for file in "$(dirname "$0")/$name.ko" "/lib/modules/$name.ko"; do
	[ -e "$file" ] || continue
	error=$(insmod "$file" "$@" 2>&1) && exit
	release=$(tr '\0' '\n' < "$file" | sed -n 's/^vermagic=\([^ ]*\).*/\1/p')
	[ "$release" = "$(uname -r)" ] || refuse "$name was built for $release, not $(uname -r)"
	refuse "$error"
done
error=$(modprobe "$name" "$@" 2>&1) || refuse "$name is not installed or does not load: $error"
