/* Whether two filters can be combined, and if not, which field is to blame. */
#ifndef BLOOMERY_AGREEMENT_H
#define BLOOMERY_AGREEMENT_H

#include "filter.h"

/* These fail with BLOOMERY_ERROR_MISMATCH. */
bloomery_status blm_require_same_settings(const bloomery_filter *ours,
                                          const bloomery_filter *theirs);
bloomery_status blm_require_same_shape(const shape *ours, const shape *theirs);

/* Whether every key touches the same cells in both. */
bool blm_is_same_shape(const shape *ours, const shape *theirs);

#endif
