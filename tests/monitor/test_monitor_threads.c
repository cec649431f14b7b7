/* Checks, adds, swaps and scrapes side by side. Only the main thread asserts. */
#include "pairs.h"
#include "watched.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

enum { FIRST_KEYS = 1000, MOST_KEYS = 30000, BATCH = 32, SWAPS = 25 };

typedef struct scene {
    watched watched;
    _Atomic uint64_t added; /* the keys whose adds have returned */
    _Atomic uint64_t checks;
    _Atomic uint64_t faults;
    _Atomic bool is_over;
    pthread_barrier_t all_here;
} scene;

static void check_once(scene *self, uint64_t *random) {
    uint64_t keys[BATCH];
    bool found[BATCH];
    uint64_t added = self->added;
    for (size_t i = 0; i < BATCH; i++) {
        keys[i] = i % 2 ? STRANGER + next_random(random) % STRANGER : added - 1 - i;
    }
    self->faults += bloomery_monitor_lookup_many_u64(self->watched.monitor, keys, BATCH, found,
                                                     ask_store, &self->watched) != BLOOMERY_OK;
    for (size_t i = 0; i < BATCH; i++) {
        self->faults += found[i] != (i % 2 == 0);
    }
    self->faults += look_up(&self->watched, next_random(random) % added, 1) != 1;
    self->checks += BATCH + 1;
}

static void *keep_checking(void *context) {
    scene *self = context;
    for (uint64_t random = self->checks; !self->is_over; sched_yield()) {
        check_once(self, &random);
    }
    return NULL;
}

static void *keep_adding(void *context) {
    scene *self = context;
    for (; !self->is_over && self->added < MOST_KEYS; sched_yield()) {
        self->faults += store_next_key(&self->watched) < 0;
        self->added++;
    }
    return NULL;
}

static void *keep_adding_and_checking(void *context) {
    scene *self = context;
    for (uint64_t random = 0; !self->is_over && self->added < MOST_KEYS; sched_yield()) {
        self->faults += store_next_key(&self->watched) < 0;
        self->added++;
        check_once(self, &random);
    }
    return NULL;
}

static void *keep_scraping(void *context) {
    scene *self = context;
    for (char text[8192]; !self->is_over; sched_yield()) {
        size_t size;
        self->faults += bloomery_metrics(&self->watched.monitor, 1, text, sizeof text, &size) < 0;
    }
    return NULL;
}

/* Lets the others run between the listing and the swap, which is when a key could get lost. */
static bloomery_status list_slowly(void *context, bloomery_filter *fresh) {
    scene *self = context;
    bloomery_status status = list_store(&self->watched, fresh);
    for (uint64_t until = self->checks + 200; self->checks < until && self->added < MOST_KEYS;) {
        sched_yield();
    }
    return status;
}

static void begin_scene(scene *self, bool concurrent) {
    *self = (scene){.added = FIRST_KEYS};
    bloomery_options options = {.kind = BLOOMERY_FIXED, .capacity = 500, .concurrent = concurrent};
    watch(&self->watched, filled(options, FIRST_KEYS), FIRST_KEYS, 0);
}

static void end_scene(scene *self, pthread_t *threads, size_t count) {
    self->is_over = true;
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    assert_int_equal(self->faults, 0);
    assert_int_equal(figures_of(&self->watched).checks, self->checks);
    assert_int_equal(look_up(&self->watched, 0, self->added), self->added);
    assert_in_range(self->watched.raised - self->watched.ended, 0, 1);
    bloomery_monitor_free(self->watched.monitor);
}

typedef void *role(void *context);

static void rebuild_beside(role *const *roles, size_t count, bool concurrent) {
    scene self;
    pthread_t threads[4];
    begin_scene(&self, concurrent);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, roles[i], &self), 0);
    }
    for (int swaps = getenv("BLOOMERY_LONG") ? 100 * SWAPS : SWAPS; swaps > 0; swaps--) {
        self.faults += bloomery_monitor_rebuild(self.watched.monitor, list_slowly, &self, NULL) < 0;
    }
    end_scene(&self, threads, count);
}

static void rebuilds_lose_no_key_of_a_concurrent_filter(void **state) {
    (void)state;
    role *const roles[] = {keep_checking, keep_checking, keep_adding, keep_scraping};
    rebuild_beside(roles, COUNT_OF(roles), true);
}

static void a_plain_filter_can_be_rebuilt_behind_its_one_user(void **state) {
    (void)state;
    role *const roles[] = {keep_adding_and_checking, keep_scraping};
    rebuild_beside(roles, COUNT_OF(roles), false);
}

static void *keep_reloading(void *context) {
    scene *self = context;
    for (bool swapped; !self->is_over;) {
        self->faults += bloomery_monitor_reload(self->watched.monitor, "own", &swapped) < 0;
        self->faults += swapped;
    }
    return NULL;
}

/* Such a swap would drop the keys that were added since the save. */
static void a_file_that_the_monitor_saved_is_never_swapped_in(void **state) {
    (void)state;
    scene self;
    pthread_t threads[2];
    begin_scene(&self, true);
    assert_ok(bloomery_monitor_save(self.watched.monitor, "own"));
    assert_int_equal(pthread_create(&threads[0], NULL, keep_reloading, &self), 0);
    assert_int_equal(pthread_create(&threads[1], NULL, keep_adding, &self), 0);
    for (int saves = 0; saves < SWAPS; saves++, sched_yield()) {
        self.faults += bloomery_monitor_save(self.watched.monitor, "own") < 0;
    }
    end_scene(&self, threads, COUNT_OF(threads));
}

static void *check_in_a_crowd(void *context) {
    scene *self = context;
    uint64_t random = self->checks;
    for (int round = 0; round < 2; round++) {
        pthread_barrier_wait(&self->all_here);
        check_once(self, &random);
    }
    return NULL;
}

static void more_threads_than_seats_are_all_counted(void **state) {
    (void)state;
    enum { CROWD = 280 };
    scene self;
    pthread_t threads[CROWD];
    begin_scene(&self, false);
    pthread_barrier_init(&self.all_here, NULL, CROWD + 1);
    for (size_t i = 0; i < CROWD; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, check_in_a_crowd, &self), 0);
    }
    for (int round = 0; round < 2; round++) {
        pthread_barrier_wait(&self.all_here);
        self.faults +=
            bloomery_monitor_rebuild(self.watched.monitor, list_store, &self.watched, NULL) < 0;
    }
    end_scene(&self, threads, CROWD);
    pthread_barrier_destroy(&self.all_here);
}

static void *confirm_all(void *index) {
    bloomery_status status = BLOOMERY_OK;
    return count_listed(index, 0, 20000, &status) == 10000 && status == BLOOMERY_OK ? index : NULL;
}

static void threads_share_an_index(void **state) {
    (void)state;
    build_pair("shared", (bloomery_options){0}, 0, 10000);
    pair both = open_pair("shared");
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, confirm_all, both.index), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
    close_pair(both);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rebuilds_lose_no_key_of_a_concurrent_filter),
        cmocka_unit_test(a_plain_filter_can_be_rebuilt_behind_its_one_user),
        cmocka_unit_test(a_file_that_the_monitor_saved_is_never_swapped_in),
        cmocka_unit_test(more_threads_than_seats_are_all_counted),
        cmocka_unit_test(threads_share_an_index),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
