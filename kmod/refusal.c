// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>

#include "refusal.h"

int td_refuse(struct td_refusal *refusal, int err, const char *fmt, ...)
{
	va_list args;

	if (!refusal)
		return err;
	va_start(args, fmt);
	vsnprintf(refusal->text, sizeof(refusal->text), fmt, args);
	va_end(args);
	return err;
}
