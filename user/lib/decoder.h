/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TASKDIAG_DECODER_H
#define TASKDIAG_DECODER_H

#include "record.h"

#define ERROR_TEXT_MAX	256

struct taskdiag_decoder {
	struct span input;
	bool continues;			/* the last message left its record open */
	struct buffer parts;		/* the attributes of that record so far */
	char error[ERROR_TEXT_MAX];
	struct record record;
};

/* Drops the input, and the record that it left open. */
void taskdiag_decoder_reset(struct taskdiag_decoder *dec);

/* Keeps the text of @err for taskdiag_decoder_error(), and fails with it. */
int taskdiag_decoder_fail(struct taskdiag_decoder *dec, int err);

#endif /* TASKDIAG_DECODER_H */
