// SPDX-License-Identifier: GPL-2.0
#include <grp.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/seccomp.h>
#include <pwd.h>

#include "common/tty.h"
#include "message.h"
#include "names.h"
#include "number.h"

/* A prime, so that ids handed out in blocks do not collide. */
#define CACHE_SLOTS	4093
#define MINOR_BITS	20
#define SYSCALL_NAME_SIZE	40

struct cached_name {
	uint64_t id;
	size_t len;
	char *text;
};

static void fill_slot(struct cached_name *slot, uint64_t id, const char *name)
{
	char digits[U64_DIGITS + 1];

	if (!name || strlen(name) > NAME_LEN) {
		*format_u64(digits, (uint32_t)id) = '\0';
		name = digits;
	}
	slot->id = id;
	slot->len = strlen(name);
	slot->text = memcpy(xreallocarray(slot->text, slot->len, 1), name, slot->len);
}

/* A newcomer takes over its slot, which bounds the memory whatever the number of ids. */
static inline struct taskdiag_bytes cached(struct cached_name *cache, uint64_t id,
					   const char *(*look_up)(uint64_t id))
{
	struct cached_name *slot = &cache[id % CACHE_SLOTS];

	if (unlikely(slot->id != id || !slot->len))
		fill_slot(slot, id, look_up(id));
	return (struct taskdiag_bytes){ slot->text, slot->len };
}

static const char *look_up_user(uint64_t uid)
{
	const struct passwd *user = getpwuid(uid);

	return user ? user->pw_name : NULL;
}

struct taskdiag_bytes user_name(uid_t uid)
{
	static struct cached_name cache[CACHE_SLOTS];

	return cached(cache, uid, look_up_user);
}

static const char *look_up_group(uint64_t gid)
{
	const struct group *group = getgrgid(gid);

	return group ? group->gr_name : NULL;
}

struct taskdiag_bytes group_name(gid_t gid)
{
	static struct cached_name cache[CACHE_SLOTS];

	return cached(cache, gid, look_up_group);
}

static const char *look_up_syscall(uint64_t id)
{
	static const struct {
		uint32_t arch, nr;
		char name[SYSCALL_NAME_SIZE];
	} calls[] = {
#include "syscall-names.h"
		{}
	};

	for (size_t i = 0; calls[i].arch; i++)
		if (calls[i].arch == id >> 32 && calls[i].nr == (uint32_t)id)
			return calls[i].name;
	return NULL;
}

struct taskdiag_bytes syscall_name(uint32_t arch, uint32_t nr)
{
	static struct cached_name cache[CACHE_SLOTS];

	return cached(cache, (uint64_t)arch << 32 | nr, look_up_syscall);
}

static const char *look_up_tty(uint64_t device)
{
	unsigned int major = device >> MINOR_BITS, minor = device & ((1 << MINOR_BITS) - 1);
	static char name[NAME_MAX + 1];

	return find_tty_name(major, minor, name) ? name : "?";
}

struct taskdiag_bytes tty_name(unsigned int major, unsigned int minor)
{
	static struct cached_name cache[CACHE_SLOTS];

	return cached(cache, (uint64_t)major << MINOR_BITS | minor, look_up_tty);
}

const char *seccomp_name(uint32_t mode)
{
	static const char * const names[] = {
		[SECCOMP_MODE_DISABLED] = "off",
		[SECCOMP_MODE_STRICT] = "strict",
		[SECCOMP_MODE_FILTER] = "filter",
	};

	/* The kernel has one more mode, for a task that its filter is killing. */
	return mode < ARRAY_SIZE(names) ? names[mode] : "dead";
}

static bool has_cpu(const struct taskdiag_task *task, size_t cpu)
{
	return cpu / 32 < task->nr_affinity && task->affinity[cpu / 32] >> cpu % 32 & 1;
}

char *format_cpu_list(char *list, const struct taskdiag_task *task)
{
	char *to = list;

	for (size_t cpu = 0; cpu < task->nr_affinity * 32; cpu++) {
		size_t first = cpu;

		if (!has_cpu(task, cpu))
			continue;
		while (has_cpu(task, cpu + 1))
			cpu++;
		if (to > list)
			*to++ = ',';
		to = format_u64(to, first);
		if (cpu > first) {
			*to++ = '-';
			to = format_u64(to, cpu);
		}
	}
	return to;
}
