/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tasks that the tests of strategies and filters choose from:
 *
 *	                     effective uid  name               state  session
 *	TOP, TOP_THREAD      0              "top"              S      TOP
 *	|- ELDER             USER_ID        "elder"            S      TOP
 *	|  |  ELDER_THREAD   USER_ID        "helper"           S      TOP
 *	|  `- STOPPED        USER_ID        "elder"            T      TOP
 *	|- YOUNGER           OTHER_USER_ID  FULL_NAME          S      YOUNGER
 *	`- ZOMBIE            0              "top"              Z      TOP
 *	STRANGER             USER_ID        the test's         S      the test's
 *
 * YOUNGER is forked by TOP_THREAD, and its real uid is USER_ID.
 */
#ifndef FAMILY_H
#define FAMILY_H

#include "ids.h"

#define FULL_NAME	"fifteen-letters"

enum relative {
	TOP, TOP_THREAD, ELDER, ELDER_THREAD, STOPPED, YOUNGER, ZOMBIE, STRANGER,
	NR_MEMBERS
};

#define MEMBER(name)	(1U << (name))
#define EVERYONE	(MEMBER(NR_MEMBERS) - 1)
#define ELDERS		(MEMBER(ELDER) | MEMBER(ELDER_THREAD))
#define TOPS		(MEMBER(TOP) | MEMBER(TOP_THREAD))

/* A request, and the members that it selects. */
struct selection {
	enum task_diag_strategy strategy;
	enum relative target;
	uint32_t flags;
	unsigned int members;
};

/* Every strategy, from several targets. The last entry has no members. */
extern const struct selection selections[];

/* Returns the ids, by enum relative. Needs root. */
const pid_t *spawn_family(void);
struct ids member_ids(const pid_t *family, unsigned int members);

/* @flags are added to the selection's own. */
struct taskdiag_request *selection_request(const pid_t *family, const struct selection *selection,
					   uint64_t groups, uint32_t flags);

#endif /* FAMILY_H */
