/* Making the library's allocations and system calls fail, one after another. */
#ifndef BLOOMERY_TESTS_INJECTION_H
#define BLOOMERY_TESTS_INJECTION_H

#include "support.h"

typedef enum fault_type {
    FAULT_MEMORY,   /* an allocation of `watched_allocator` fails */
    FAULT_SYSTEM,   /* a call on a file, or the start of a thread, fails */
    FAULT_HARMLESS, /* a read or write is interrupted, or does only half of its work */
} fault_type;

typedef struct fault {
    fault_type type;
    bool persists;    /* whether all later calls fail too */
    long position;    /* how many calls work first */
    const char *only; /* the one system call that it concerns; NULL for all */
} fault;

extern const bloomery_allocator watched_allocator;

/* The largest allocation since the last time of asking. */
size_t largest_allocation(void);

/* These enclose the calls under test. The second checks that a failure among them is the planned
 * one, told cleanly, and passes the status on. */
void begin_faults(fault planned);
bloomery_status end_faults(bloomery_status status);
#define UNDER(planned, call) (begin_faults(planned), end_faults(call))

/* The names of the first system calls since begin_faults, each followed by a space. */
const char *calls_made(void);

/* Makes saving work as on a file system without O_TMPFILE. */
void refuse_unnamed_files(bool refuses);

typedef void fault_trial(const void *subject, fault planned);

/* Runs a trial, checks that it left no memory or descriptor behind, and tells if the fault came. */
bool run_trial(fault_trial *trial, const void *subject, fault planned);

/* Runs it with the fault at each position in turn, once and then for good. Returns their number. */
long sweep(fault_trial *trial, const void *subject, fault_type type);

/* Apart from "." and "..". */
int count_entries(const char *folder);

#endif
