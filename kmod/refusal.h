/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_REFUSAL_H
#define TD_REFUSAL_H

#include <linux/compiler.h>

/* The text that goes with an error, as its extended ack. */
struct td_refusal {
	char text[128];
};

/* Sets the text unless @refusal is NULL, and returns @err. */
__printf(3, 4) int td_refuse(struct td_refusal *refusal, int err, const char *fmt, ...);

#endif /* TD_REFUSAL_H */
