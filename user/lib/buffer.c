// SPDX-License-Identifier: LGPL-2.1-or-later
#include <stdlib.h>
#include <string.h>

#include "private.h"

int taskdiag_buffer_append(struct buffer *buffer, const void *data, size_t len)
{
	if (!buffer->data || len > buffer->size - buffer->len) {
		size_t size = buffer->len + len + TASK_DIAG_MESSAGE_MAX;
		char *grown = reallocarray(buffer->data, 2, size);

		if (!grown)
			return -1;
		buffer->data = grown;
		buffer->size = 2 * size;
	}
	memcpy(buffer->data + buffer->len, data, len);
	buffer->len += len;
	return 0;
}
