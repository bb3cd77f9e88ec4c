/* SPDX-License-Identifier: GPL-2.0 */
/* A task's arguments and environment, which come from procfs where they are in swap. */
#ifndef WORDS_H
#define WORDS_H

#include "common/proc_file.h"
#include "schema/schema.h"

/* The last arguments, or environment, that were asked of procfs. */
struct swapped_words {
	uint32_t pid;
	struct proc_file file;		/* empty if they could not be had */
};

struct swapped_texts {
	struct swapped_words args, environ;
};

/* For a command that is about to go over the tasks again. */
void words_forget(struct swapped_texts *all);
void words_free(struct swapped_texts *all);

/* Replaces @words with the file @name of @pid if that has more. False if they stay cut. */
bool complete_words(struct swapped_words *swapped, uint32_t pid, const char *name,
		    struct taskdiag_bytes *words);

/* Sets @args to those of @task, even if they are in swap. Returns false if they stay cut. */
static inline bool task_args(struct swapped_texts *all, const struct taskdiag_task *task,
			     struct taskdiag_bytes *args)
{
	*args = task->cmdline;
	return likely(!(task->status->cut & GROUP(CMDLINE))) ||
	       complete_words(&all->args, task->pid, "cmdline", args);
}

static inline bool task_environ(struct swapped_texts *all, const struct taskdiag_task *task,
				struct taskdiag_bytes *words)
{
	*words = task->environ;
	return !(task->status->cut & GROUP(ENVIRON)) ||
	       complete_words(&all->environ, task->pid, "environ", words);
}

#endif /* WORDS_H */
