/* The stand-in for a filter that cannot be sized before it has seen all of its keys. */
#ifndef BLOOMERY_COLLECTING_H
#define BLOOMERY_COLLECTING_H

#include "kind.h"

/* Makes a filter that has its format and settings, but no layers, collect until bloomery_finish. */
bloomery_status blm_start_collecting(bloomery_filter *filter, const bloomery_options *options);

#endif
