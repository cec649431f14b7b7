/* The exact index: the digests of a filter's keys, on disk beside it, to confirm each "maybe".
 *
 *     bloomery_index_map(&index, &filter, "seen.bloom", NULL);
 *     bloomery_contains_many(filter, keys, count, found);
 *     bloomery_index_confirm(index, keys, count, found);
 *
 * Every `path` here is the filter's; the index of FILTER is the file FILTER.index. Any native kind
 * but the window can have one. docs/exact-index.md gives the format. */
#ifndef BLOOMERY_INDEX_H
#define BLOOMERY_INDEX_H

#include <bloomery.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Reading --------------------------------------------------------------------------------- */

/* Read-only: any number of threads may use one index. */
typedef struct bloomery_index bloomery_index;

/* Opens a filter as bloomery_open_with does, and the index that was saved with it, even while
 * another process replaces the two. `*index` is NULL for a filter that never had one. An index that
 * is missing or belongs to other keys is BLOOMERY_ERROR_MISMATCH. On failure both are NULL.
 *
 * Only the index's header is read now. A page is read and verified when a look-up needs it, and up
 * to `options->memory` bytes of pages stay in memory; default 256 MiB. `options` may be NULL. */
BLOOMERY_API bloomery_status bloomery_index_open_sized(bloomery_index **index,
                                                       bloomery_filter **filter, const char *path,
                                                       const bloomery_options *options,
                                                       size_t options_size);
static inline bloomery_status bloomery_index_open(bloomery_index **index, bloomery_filter **filter,
                                                  const char *path,
                                                  const bloomery_options *options) {
    return bloomery_index_open_sized(index, filter, path, options, sizeof *options);
}

/* The same, with the filter opened as bloomery_map_with does: at once, whatever its size. */
BLOOMERY_API bloomery_status bloomery_index_map_sized(bloomery_index **index,
                                                      bloomery_filter **filter, const char *path,
                                                      const bloomery_options *options,
                                                      size_t options_size);
static inline bloomery_status bloomery_index_map(bloomery_index **index, bloomery_filter **filter,
                                                 const char *path,
                                                 const bloomery_options *options) {
    return bloomery_index_map_sized(index, filter, path, options, sizeof *options);
}

/* Leaves the filter alone. Accepts NULL. */
BLOOMERY_API void bloomery_index_free(bloomery_index *index);

/* `found` comes in with the filter's answers. Each true one is looked up, and turns false if the
 * key was never added. Where a page is damaged or unreadable it stays true, and the call fails. */
BLOOMERY_API bloomery_status bloomery_index_confirm(const bloomery_index *index,
                                                    const bloomery_key *keys, size_t count,
                                                    bool *found);
BLOOMERY_API bloomery_status bloomery_index_confirm_digests(const bloomery_index *index,
                                                            const bloomery_digest *digests,
                                                            size_t count, bool *found);

/* The number of distinct keys. */
BLOOMERY_API uint64_t bloomery_index_keys(const bloomery_index *index);

/* Reads and verifies the whole index. */
BLOOMERY_API bloomery_status bloomery_index_verify(const bloomery_index *index);

/* ---- Writing --------------------------------------------------------------------------------- */

/* Changes a filter and its index together. It borrows the filter and every index that it is given,
 * and until it is freed the filter's keys must change through it alone. After a failure it can only
 * be freed. */
typedef struct bloomery_indexer bloomery_indexer;

/* `index` lists the keys that `filter` holds so far; it is NULL for an empty filter.
 *
 * Added digests take at most 160 MiB, and then spill to `options->temporary_folder`. `options` may
 * be NULL, and its other fields are not read. */
BLOOMERY_API bloomery_status bloomery_indexer_create_sized(bloomery_indexer **indexer,
                                                           bloomery_filter *filter,
                                                           const bloomery_index *index,
                                                           const bloomery_options *options,
                                                           size_t options_size);
static inline bloomery_status bloomery_indexer_create(bloomery_indexer **indexer,
                                                      bloomery_filter *filter,
                                                      const bloomery_index *index,
                                                      const bloomery_options *options) {
    return bloomery_indexer_create_sized(indexer, filter, index, options, sizeof *options);
}

/* Adds to the filter and to the index, and returns what the filter's own add does. */
BLOOMERY_API bloomery_status bloomery_indexer_add(bloomery_indexer *indexer,
                                                  const bloomery_key *keys, size_t count);
BLOOMERY_API bloomery_status bloomery_indexer_add_digests(bloomery_indexer *indexer,
                                                          const bloomery_digest *digests,
                                                          size_t count);

/* Adds every key of another index with the same seed. This is how a filter is made anew, of any
 * size, rate or kind, without its keys. */
BLOOMERY_API bloomery_status bloomery_indexer_add_index(bloomery_indexer *indexer,
                                                        const bloomery_index *other);

/* Takes one occurrence of each key out of a counting filter. That happens when saving, after all
 * adds. A key that the index does not list is skipped, so no other key can come to harm. */
BLOOMERY_API bloomery_status bloomery_indexer_remove(bloomery_indexer *indexer,
                                                     const bloomery_key *keys, size_t count);

/* bloomery_union and bloomery_intersect, for both filters and both indexes. These come before any
 * add or removal. `other` may be freed at once. */
BLOOMERY_API bloomery_status bloomery_indexer_union(bloomery_indexer *indexer,
                                                    const bloomery_filter *other,
                                                    const bloomery_index *other_index);
BLOOMERY_API bloomery_status bloomery_indexer_intersect(bloomery_indexer *indexer,
                                                        const bloomery_filter *other,
                                                        const bloomery_index *other_index);

/* Finishes the filter and saves the two: whatever happens, the old pair or the new pair opens.
 * Gives BLOOMERY_ABSENT if a removal was skipped. An indexer saves once. */
BLOOMERY_API bloomery_status bloomery_indexer_save(bloomery_indexer *indexer, const char *path);

/* The number of removals that saving skipped. */
BLOOMERY_API uint64_t bloomery_indexer_skipped(const bloomery_indexer *indexer);

/* Accepts NULL. */
BLOOMERY_API void bloomery_indexer_free(bloomery_indexer *indexer);

#ifdef __cplusplus
}
#endif

#endif
