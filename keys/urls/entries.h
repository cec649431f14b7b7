/* The entries of a blocklist, gathered as canonical hosts with their paths and queries. */
#ifndef BLOOMERY_KEYS_URLS_ENTRIES_H
#define BLOOMERY_KEYS_URLS_ENTRIES_H

#include "text.h"

/* Starts out zeroed. */
typedef struct entry_list {
    buffer text;
    buffer keys; /* of which only the sizes are set, as the text may move */
    bool ran_out_of_memory;
} entry_list;

/* Adds a URL, a host, or a host with a path; or tells why not. */
bloomery_skip blm_add_entry(entry_list *list, span text);

/* Frees the list, and makes of it what bloomery_url_entries returns. */
bloomery_status blm_hand_over_entries(entry_list *list, bloomery_key **entries, size_t *count);

#endif
