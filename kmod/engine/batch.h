/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TD_BATCH_H
#define TD_BATCH_H

#include "writer.h"

/* Whether whole records can be written under RCU, as a rule, in the view as it now is. */
bool td_can_write_batches(const struct td_writer *w);

/* Under RCU: writes whole records, and returns how many. @outcome says why that is not all. */
unsigned int td_write_batch(struct td_writer *w, const struct td_pick *picks, unsigned int count,
			    enum td_outcome *outcome);

#endif /* TD_BATCH_H */
