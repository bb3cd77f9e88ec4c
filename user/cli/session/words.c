// SPDX-License-Identifier: GPL-2.0
#include "words.h"

void words_forget(struct swapped_texts *all)
{
	all->args.pid = 0;
	all->environ.pid = 0;
}

void words_free(struct swapped_texts *all)
{
	free(all->args.file.text);
	free(all->environ.file.text);
}

/* The module never faults a page in, so words that are in swap take procfs. */
bool complete_words(struct swapped_words *swapped, uint32_t pid, const char *name,
		    struct taskdiag_bytes *words)
{
	struct proc_file *file = &swapped->file;

	if (swapped->pid != pid && proc_file_read_bounded(file, pid, name))
		file->len = 0;
	swapped->pid = pid;
	return proc_file_complete(file, words);
}
