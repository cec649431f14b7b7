/* What merging needs to know about windows. */
#ifndef BLOOMERY_WINDOW_H
#define BLOOMERY_WINDOW_H

#include "kind.h"

/* The layers before this one are empty or have expired. 0 unless the filter is a window by time. */
uint32_t blm_first_live_layer(const bloomery_filter *filter);

/* Whether two layers of a window by time took their latest keys at about the same time. */
bool blm_are_contemporaries(const settings *recorded, const layer *a, const layer *b);

#endif
