/* The commands, and what their files share. */
#ifndef BLOOMERY_REDIS_COMMANDS_H
#define BLOOMERY_REDIS_COMMANDS_H

#include "config.h"
#include "value.h"

/* create.c */
command bf_reserve, bf_create, bf_counting, bf_window;

/* Fills a vacant key, and tells the replicas. Returns the error to reply with, or NULL. */
const char *reserve(context *client, entry *vacant, string *name, reservation wanted);

/* add.c */
command bf_add, bf_madd, bf_insert, bf_addpacked;

/* check.c */
command bf_exists, bf_mexists, bf_existspacked, bf_del, bf_mdel;

/* inspect.c */
command bf_card, bf_info, bf_debug;

/* statistics.c */
command bf_report, bf_stats;

void count_checks(value *self, const bool *found, size_t count);
void write_info_section(info_writer *to, int for_crash_report);

/* merge.c */
command bf_merge;

/* dump.c */
command bf_scandump, bf_loadchunk;

#endif
