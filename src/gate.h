/* The readers-writer lock of a concurrent filter. */
#ifndef BLOOMERY_GATE_H
#define BLOOMERY_GATE_H

#include <bloomery.h>

typedef struct gate gate;

/* NULL, with the error set, if there is no memory. */
gate *blm_gate_new(const bloomery_allocator *allocator);

/* The rest do nothing for NULL. A thread that is inside must not enter again, even to read, and
 * must be the one that leaves. */
void blm_gate_free(const bloomery_allocator *allocator, gate *self);
void blm_gate_enter_shared(gate *self);
void blm_gate_leave_shared(gate *self);
void blm_gate_enter_alone(gate *self);
void blm_gate_leave_alone(gate *self);

#endif
