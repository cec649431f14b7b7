/* The file that --metrics names. A command has at most one. */
#ifndef BLOOMERY_CLI_METRICS_H
#define BLOOMERY_CLI_METRICS_H

#include <bloomery.h>

/* Returns the monitor to count with; it borrows `filter`, which may be NULL. From now on the file
 * is written even if the command ends early. */
bloomery_monitor *open_metrics(const char *path, const char *name, bloomery_filter *filter);

/* Both write the file, and do nothing if none is open. */
void update_metrics(void);
void close_metrics(void);

#endif
