/* An ordinary hash table of routes: open addressing, at most half full. */
#ifndef TABLE_H
#define TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first bit of an address is the top bit of `high`, for IPv4 too. */
typedef struct address {
    uint64_t high, low;
} address;

typedef struct route {
    address prefix;
    uint32_t next_hop;
    bool is_used;
} route;

typedef struct table {
    route *slots;
    size_t size; /* 0, or a power of two */
    size_t count;
} table;

/* One word for a prefix. Two prefixes longer than 64 bits may share it, which only costs a probe.
 */
static inline uint64_t key_of(address prefix) {
    return prefix.high ^ prefix.low * 0x9e3779b97f4a7c15;
}

/* The slot that holds a prefix, or else the unused one where it belongs. */
route *table_find(const table *self, address prefix);

void table_remove(table *self, route *slot);

/* False if memory runs out. */
bool table_resize(table *self, size_t size);

#endif
