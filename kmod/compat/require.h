/* SPDX-License-Identifier: GPL-2.0 */
/* Included first in every file. */
#include "barriers.h"
#include "probed.h"

/* Were the probes to fail for some reason of their own, each would read as "no". */
#ifndef HAVE_WORKING_PROBES
#error "the probes in compat/probes.c do not compile against this kernel"
#endif

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt
