#include "harness.h"

#include <stdlib.h>
#include <string.h>

/* SplitMix64. */
uint64_t next_random(uint64_t *state) {
    uint64_t word = *state += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

/* Returns the size of the key with that number. Its first four bytes set it apart from all others.
 */
static size_t write_string(const workload *work, uint64_t number, char *text) {
    uint64_t random = number * 0xd1342543de82ef95;
    size_t size = work->shortest + next_random(&random) % (work->longest - work->shortest + 1);
    for (size_t offset = 0; offset < size; offset += sizeof random) {
        uint64_t word = next_random(&random);
        memcpy(text + offset, &word, sizeof word);
    }
    uint32_t unique = (uint32_t)number * 0x9e3779b1;
    memcpy(text, &unique, sizeof unique);
    return size;
}

/* Key i is the one numbered i where `is_present` is NULL. */
static key_list make_list(const workload *work, const bool *is_present) {
    key_list list = {.count = work->count};
    if (work->longest) {
        list.strings = allocate(work->count, sizeof *list.strings);
        list.text = allocate(work->count * work->longest + sizeof(uint64_t), 1);
    } else {
        list.integers = allocate(work->count, sizeof *list.integers);
    }
    char *text = list.text;
    uint64_t random = 2;
    for (size_t i = 0; i < work->count; i++) {
        uint64_t number = i;
        if (is_present) {
            number = is_present[i] ? next_random(&random) % work->count : work->count + i;
        }
        if (work->longest) {
            list.strings[i] = (bloomery_key){text, write_string(work, number, text)};
            text += list.strings[i].size;
        } else {
            list.integers[i] = next_random(&number);
        }
    }
    return list;
}

void make_keys(workload *work) {
    work->rate = work->rate != 0 ? work->rate : 0.01;
    work->absent_share = work->absent_share != 0 ? work->absent_share : 0.5;
    work->batch = work->batch ? work->batch : work->count;
    work->is_present = allocate(work->count, sizeof(bool));
    work->answers = allocate(work->count, sizeof(bool));
    uint64_t random = 1;
    for (size_t i = 0; i < work->count; i++) {
        work->is_present[i] = (double)(next_random(&random) >> 11) * 0x1p-53 >= work->absent_share;
    }
    work->added = make_list(work, NULL);
    work->checked = make_list(work, work->is_present);
}

static void free_list(key_list *list) {
    free(list->integers);
    free(list->strings);
    free(list->text);
}

void free_keys(workload *work) {
    free_list(&work->added);
    free_list(&work->checked);
    free(work->is_present);
    free(work->answers);
}
