/* An allocator that runs out. */
#ifndef BLOOMERY_TESTS_BUDGET_H
#define BLOOMERY_TESTS_BUDGET_H

#include <bloomery.h>

#include <stdlib.h>

typedef struct budget {
    long left; /* allocations that will still work */
    long held;
} budget;

static inline void *allocate_from_budget(void *context, size_t size) {
    budget *self = context;
    if (self->left <= 0) {
        return NULL;
    }
    self->left--;
    self->held++;
    return malloc(size);
}

static inline void release_to_budget(void *context, void *memory) {
    ((budget *)context)->held--;
    free(memory);
}

static inline bloomery_allocator allocator_with(budget *memory) {
    return (bloomery_allocator){allocate_from_budget, release_to_budget, memory};
}

#endif
