/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the procfs reader share. */
#ifndef READER_H
#define READER_H

#include "fields.h"
#include "procfs.h"
#include "util.h"

#define DELETED_SUFFIX	" (deleted)"

/* A task's directory, and those of its files that have been read. */
struct task_dir {
	struct procfs_task *reading;
	int proc;
	int fd;
	uint32_t tid;
	uint32_t tried;				/* a mask of sources */
	struct taskdiag_bytes files[NR_SOURCES];
	struct taskdiag_bytes name;		/* from stat */
	bool refused;				/* a file was; cleared for each group */
};

/* memory.c: zeroed blocks that last as long as their reading. */

_Noreturn void procfs_out_of_memory(void);
void *procfs_resize(void *memory, size_t size);
void *procfs_alloc(struct procfs_task *reading, size_t size);
/* Room for a struct, none of whose members is known yet. */
void *procfs_alloc_facts(struct procfs_task *reading, size_t size);
void procfs_learn(const void *facts, size_t offset);
/* The rest of @fd with a terminator, or no data on an error. */
struct taskdiag_bytes procfs_slurp(struct procfs_task *reading, int fd);

/* Sets one member of such a struct. */
#define LEARN(facts, member, value) do {					\
	__auto_type learnt = (facts);						\
										\
	learnt->member = (value);						\
	procfs_learn(learnt, (char *)&learnt->member - (char *)learnt);		\
} while (0)

/* read.c */

struct task_dir procfs_open_dir(struct procfs_task *reading, int proc, uint32_t tgid, uint32_t tid);

/* A thread through its process's directory, whose visibility is what counts. */
struct procfs_task *procfs_read_thread(int proc, uint32_t tgid, uint32_t tid, uint64_t groups);

/* text.c */

/* The text of a file, or NULL. That of stat starts at the state. */
const char *procfs_text(struct task_dir *dir, enum field_source source);
/* The word in @column after @key, or NULL. */
const char *procfs_word(const char *text, const char *key, unsigned int column);
uint64_t procfs_resolution(enum field_unit unit);
/* Reads @field into @facts, from @skip columns further on. False if it is not there. */
bool procfs_parse_field(struct task_dir *dir, const struct field *field, unsigned int skip,
			void *facts);
/* Sets each struct and number of @group that the table locates. */
void procfs_parse_members(struct task_dir *dir, const struct member *members, unsigned int group,
			  void *record);
struct taskdiag_path procfs_parse_path(const char *text, size_t len);

/* groups.c and smaps.c: what the table of fields cannot describe. */

typedef void procfs_parser(struct task_dir *dir, struct taskdiag_task *task);

extern procfs_parser *const procfs_parsers[64];
procfs_parser procfs_parse_vmas;

bool procfs_is_kthread(struct task_dir *dir);

#endif /* READER_H */
