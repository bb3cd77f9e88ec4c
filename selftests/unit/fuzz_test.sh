#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A short run of "make fuzz-decoder".

top=$(dirname "$0")/../..
# shellcheck source=selftests/lib/tap.sh
. "$top/selftests/lib/tap.sh"

check "the decoder survives damaged replies" "$top/scripts/check/fuzz-decoder" -runs=100000 -seed=1
finish
