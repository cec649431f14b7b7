/* Turning any name into the value of a Prometheus label. */
#ifndef BLOOMERY_MONITOR_LABEL_H
#define BLOOMERY_MONITOR_LABEL_H

#include <bloomery.h>

/* What goes between the quotes, newly allocated; NULL if there is no memory. */
char *blm_label_value(const char *name, const bloomery_allocator *allocator);

#endif
