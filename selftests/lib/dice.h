/* SPDX-License-Identifier: GPL-2.0 */
/* Random choices that a seed repeats. Each thread has its own sequence. */
#ifndef DICE_H
#define DICE_H

#include <stdbool.h>
#include <stdint.h>

void dice_seed(uint64_t seed);

uint64_t roll64(void);
/* From 0 to @sides - 1. */
unsigned int roll(unsigned int sides);
/* From 0 to @max, with every order of magnitude as likely as any other. */
unsigned int roll_size(unsigned int max);
/* The number of one of the bits that are set in @mask. */
unsigned int roll_bit(uint64_t mask);
bool one_in(unsigned int chances);

#define PICK(array)	((array)[roll(sizeof(array) / sizeof((array)[0]))])

#endif /* DICE_H */
