/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The kernel's small idioms, for the code under user/ and selftests/. */
#ifndef UTIL_H
#define UTIL_H

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#endif

#ifndef __printf
#define __printf(string, first)	__attribute__((__format__(__printf__, string, first)))
#endif

#define likely(x)		__builtin_expect(!!(x), 1)
#define unlikely(x)		__builtin_expect(!!(x), 0)

#define NSEC_PER_SEC		1000000000ULL

/* GROUP(BASE) | GROUP(STAT) is a mask of groups. */
#define GROUP(name)		TASK_DIAG_BIT(TASK_DIAG_##name)

#endif /* UTIL_H */
