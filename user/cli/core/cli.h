/* SPDX-License-Identifier: GPL-2.0 */
/* What every subcommand of taskdiag shares. */
#ifndef CLI_H
#define CLI_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include <taskdiag.h>

#include "util.h"

/* Beside EXIT_SUCCESS and EXIT_FAILURE: the command line was wrong. */
#define EXIT_USAGE	2

/* Each gets its own name as argv[0], and returns the exit status. */
int bench_main(int argc, char **argv);
int dump_main(int argc, char **argv);
int maps_main(int argc, char **argv);
int ps_main(int argc, char **argv);
int show_main(int argc, char **argv);
int top_main(int argc, char **argv);
int verify_main(int argc, char **argv);

/* message.c: one line on standard error, with control bytes escaped. */

extern const char *subcommand;

void complain(const char *format, ...) __printf(1, 2);
_Noreturn void fail(const char *format, ...) __printf(1, 2);
_Noreturn void usage_error(const char *format, ...) __printf(1, 2);

/* Resizes, or with NULL allocates, an array; fails the command if it cannot. */
void *xreallocarray(void *array, size_t count, size_t size);

/* args.c: each of these refuses bad input by name, through usage_error(). */

/* Returns the name at an index, or NULL past the last. */
typedef const char *name_fn(unsigned int index);

/* getopt_long() that never returns '?'. @letters must start with ':'. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);

/* Cuts the white space off both ends. */
char *trim(char *text);

/* Cuts the next item off a list split by commas, semicolons or white space. */
char *next_item(char **list);

/* The same for a list of @what that must not be empty. */
char *first_item(const char *what, char **list);

#define for_each_item(item, what, list)						\
	for (char *item = first_item(what, &(list)); item; item = next_item(&(list)))

uint64_t parse_number(const char *what, const char *text, uint64_t min, uint64_t max);

/* A name or a number. */
uint32_t parse_user(const char *text);

/* The index of @text among @names, ignoring case and taking '-' for '_'. */
unsigned int parse_name(const char *what, const char *text, name_fn *names);

enum taskdiag_transport parse_transport(const char *text);

/* query.c: the library's calls, for callers that cannot go on without them. */

/* Says how to load the module if it is missing. @path may be NULL. */
struct taskdiag *query_open(enum taskdiag_transport transport, const char *path);
struct taskdiag_request *query_new(enum task_diag_strategy strategy, uint32_t pid,
				   uint64_t groups);
void query_start(struct taskdiag *td, const struct taskdiag_request *req);

/* Like query_start(), but returns false if the target is no longer to be seen. */
bool start_unless_gone(struct taskdiag *td, const struct taskdiag_request *req);

/* The next task, or NULL after the last. */
static inline const struct taskdiag_task *query_next(struct taskdiag *td)
{
	const struct taskdiag_task *task;
	int ret = taskdiag_next(td, &task);

	if (ret < 0)
		fail("%s", taskdiag_error(td));
	return ret ? task : NULL;
}

/* The same by taskdiag_next_part(), and the next mapping of @task. */
const struct taskdiag_task *query_next_part(struct taskdiag *td);
const struct taskdiag_vma *query_next_vma(const struct taskdiag_task *task);

/* "denied", "busy", "absent" or "cut" if @task's status says so of @group. */
const char *query_status(const struct taskdiag_task *task, unsigned int group);

#endif /* CLI_H */
