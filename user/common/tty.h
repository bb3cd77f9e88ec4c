/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TTY_H
#define TTY_H

#include <limits.h>
#include <stdbool.h>

/* Writes the kernel's name for a terminal, such as "pts/3", if it has one. */
bool find_tty_name(unsigned int major, unsigned int minor, char name[NAME_MAX + 1]);

#endif /* TTY_H */
