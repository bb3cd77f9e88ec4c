/* SPDX-License-Identifier: GPL-2.0 */
/* Real policies of AppArmor and TOMOYO, for the cases of a VALUES_FIXTURE(). */
#ifndef POLICIES_H
#define POLICIES_H

#include <stdbool.h>

/* Each returns NULL, or the reason to skip with. */
const char *need_apparmor(void);
const char *need_tomoyo(void);

#define APPARMOR_PROFILE	"task_diag_test"

/* Loads that profile with @rules, beside which it allows all but files. */
void load_apparmor(const char *rules);
/* Puts the caller under it. enter_apparmor() does both. */
void join_apparmor(void);
void enter_apparmor(const char *rules);

/* Moves the caller to a domain that may open any file of a task but "cmdline", if enforced. */
void enter_tomoyo(void);
void enforce_tomoyo(bool on);

#endif /* POLICIES_H */
