// SPDX-License-Identifier: GPL-2.0
/* The columns of taskdiag maps --summary. */
#include "cli/output/text.h"
#include "maps.h"

#define ROW	struct process

NUMBER(pid, t->pid)
NUMBER(mappings, t->mappings)
NUMBER(size, t->size)
NUMBER(rss, t->rss)
NUMBER(pss, t->pss)
NUMBER(private, t->private)
NUMBER(swap, t->swap)

static void get_comm(const void *row, struct value *value, struct context *context)
{
	value->text = bytes_of(((const struct process *)row)->comm);
}

static const struct column pid = COLUMN("pid", "PID", 7, 0, pid, number, NULL);
static const struct column comm = COLUMN("comm", "COMMAND", 7, 0, comm, escaped, NULL);
static const struct column totals[] = {
	COLUMN("mappings", "MAPPINGS", 8, 0, mappings, number, NULL),
	COLUMN("size", "SIZE_KB", 11, 0, size, kib, NULL),
	COLUMN("rss", "RSS_KB", 9, 0, rss, kib, NULL),
	COLUMN("pss", "PSS_KB", 9, 0, pss, kib, NULL),
	COLUMN("private", "PRIVATE_KB", 10, 0, private, kib, NULL),
	COLUMN("swap", "SWAP_KB", 9, 0, swap, kib, NULL),
};

void summary_start(struct table *table, struct session *session, bool json)
{
	table_init(table, session);
	table->context.json = json;
	table_add(table, &pid);
	if (json)
		table_add(table, &comm);
	for (size_t i = 0; i < ARRAY_SIZE(totals); i++)
		table_add(table, &totals[i]);
	if (!json)
		table_add(table, &comm);
	table_start(table);
	table_print_headings(table);
}
