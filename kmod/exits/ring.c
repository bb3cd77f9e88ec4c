// SPDX-License-Identifier: GPL-2.0
/* The head serves as the sequence count of every entry, so readers take no lock. */
#include <linux/vmalloc.h>

#include "ring.h"

/* The slot at the head may be half written. */
#define NR_SLOTS	(TASK_DIAG_EXITS_MAX + 1)

static struct td_exit *slots;
static u64 head;

/* It serves every subscriber, so it is charged to none. */
int td_ring_alloc(void)
{
	slots = vmalloc(array_size(NR_SLOTS, sizeof(*slots)));
	return slots ? 0 : -ENOMEM;
}

void td_ring_free(void)
{
	vfree(slots);
	slots = NULL;
}

void td_ring_add(const struct td_exit *exit)
{
	/* A reader that sees this slot change must see that the head has reached the slot. */
	smp_wmb();
	slots[head % NR_SLOTS] = *exit;
	smp_store_release(&head, head + 1);	/* pairs with td_ring_head() */
}

/* An entry that belongs in no reply stands for one that was lost. */
void td_ring_add_loss(void)
{
	static const struct td_exit loss;

	td_ring_add(&loss);
}

u64 td_ring_head(void)
{
	return smp_load_acquire(&head);	/* the entries below it are whole */
}

u64 td_ring_tail(void)
{
	return max_t(u64, READ_ONCE(head), TASK_DIAG_EXITS_MAX) - TASK_DIAG_EXITS_MAX;
}

bool td_ring_read(u64 position, struct td_exit *exit)
{
	/* A torn copy is thrown away. */
	data_race(memcpy(exit, &slots[position % NR_SLOTS], sizeof(*exit)));
	smp_rmb();	/* pairs with the barrier in td_ring_add() */
	return position >= td_ring_tail() && (exit->for_threads || exit->for_processes);
}
