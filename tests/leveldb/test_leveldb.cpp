/* The policy in real databases, from C++ and through LevelDB's C interface. */
#include "database.hpp"

#include <vector>

extern "C" {
#include "support.h"
}

namespace {

const KeyPattern &decimal = key_patterns[1];

/* Checks every answer, and returns the block reads for each absent key. */
double reads_per_absent_key(Database &database, const KeyPattern &pattern, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        assert_true(database.holds(pattern.key(2 * i)));
    }
    const uint64_t before = database.reads();
    for (uint64_t i = 0; i < count; i++) {
        assert_false(database.holds(pattern.key(2 * i + 1)));
    }
    return static_cast<double>(database.reads() - before) / static_cast<double>(count);
}

std::string filter_of(const leveldb::FilterPolicy &policy, size_t count) {
    std::vector<std::string> keys;
    keys.reserve(count);
    for (size_t i = 0; i < count; i++) {
        keys.push_back(decimal_key(i));
    }
    const std::vector<leveldb::Slice> slices(keys.begin(), keys.end());
    std::string filters = "earlier";
    policy.CreateFilter(slices.data(), static_cast<int>(count), &filters);
    assert_true(filters.compare(0, 7, "earlier") == 0);
    return filters.substr(7);
}

void under_one_percent_of_absent_keys_cost_a_read(void ** /*state*/) {
    const Policy policy = c_policy(10);
    for (const KeyPattern &pattern : key_patterns) {
        for (const size_t value_size : {8U, 100U, 1000U}) {
            const uint64_t count = value_size == 1000 ? 5000 : 40000;
            Database database(pattern.name + std::to_string(value_size), policy.get());
            database.fill(pattern, count, value_size);
            assert_true(reads_per_absent_key(database, pattern, count) < 0.01);
        }
    }
}

void both_forms_write_the_same_bytes_and_no_more_than_the_built_in(void ** /*state*/) {
    for (const int bits : {1, 7, 10, 16, 50}) {
        const Policy built_in(leveldb::NewBloomFilterPolicy(bits));
        for (size_t count = 0; count <= 210; count++) {
            const std::string filter = filter_of(bloomery::LevelDbPolicy(bits), count);
            assert_true(filter == filter_of(*c_policy(bits), count));
            assert_int_equal(filter.size(), filter_of(*built_in, count).size());
        }
    }
}

void under_one_bit_a_key_counts_as_one(void ** /*state*/) {
    const std::string expected = filter_of(*c_policy(1), 200);
    for (const int bits : {0, -1}) {
        assert_true(filter_of(*c_policy(bits), 200) == expected);
        assert_true(filter_of(bloomery::LevelDbPolicy(bits), 200) == expected);
    }
}

void a_short_or_unknown_filter_answers_maybe(void ** /*state*/) {
    const Policy policy = c_policy(10);
    const std::string empty = filter_of(*policy, 0);
    assert_false(policy->KeyMayMatch("potato", empty));
    for (size_t size = 0; size < empty.size(); size++) {
        assert_true(policy->KeyMayMatch("potato", empty.substr(0, size)));
    }
    const Policy built_in(leveldb::NewBloomFilterPolicy(10));
    assert_true(policy->KeyMayMatch("potato", filter_of(*built_in, 0)));
}

void a_database_survives_each_switch_of_policy(void ** /*state*/) {
    const std::array<Policy, 4> policies{nullptr, Policy(leveldb::NewBloomFilterPolicy(10)),
                                         c_policy(10),
                                         std::make_unique<bloomery::LevelDbPolicy>(16)};
    for (size_t old = 0; old < policies.size(); old++) {
        for (size_t next = 0; next < policies.size(); next++) {
            const std::string path = "switch" + std::to_string(old) + std::to_string(next);
            Database(path, policies[old].get()).fill(decimal, 1000, 100);
            Database database(path, policies[next].get());
            const bool is_ours = next >= 2;
            assert_int_equal(reads_per_absent_key(database, decimal, 1000) < 0.05,
                             is_ours && old >= 2);
            database.fill(decimal, 1000, 100);
            assert_int_equal(reads_per_absent_key(database, decimal, 1000) < 0.05, is_ours);
        }
    }
}

void the_c_interface_writes_filters_that_cpp_uses(void ** /*state*/) {
    leveldb_filterpolicy_t *policy = bloomery_leveldb_policy(10);
    leveldb_options_t *options = leveldb_options_create();
    leveldb_options_set_create_if_missing(options, 1);
    leveldb_options_set_filter_policy(options, policy);
    leveldb_writeoptions_t *writing = leveldb_writeoptions_create();
    char *error = nullptr;
    leveldb_t *db = leveldb_open(options, "from-c", &error);
    assert_null(error);
    for (uint64_t i = 0; i < 2000; i++) {
        leveldb_put(db, writing, decimal_key(2 * i).data(), 16, "value", 5, &error);
    }
    assert_null(error);
    leveldb_compact_range(db, nullptr, 0, nullptr, 0);
    leveldb_close(db);
    leveldb_writeoptions_destroy(writing);
    leveldb_options_destroy(options);
    leveldb_filterpolicy_destroy(policy);

    const bloomery::LevelDbPolicy reader(10);
    Database database("from-c", &reader);
    assert_true(reads_per_absent_key(database, decimal, 2000) < 0.05);
}

} // namespace

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_one_percent_of_absent_keys_cost_a_read),
        cmocka_unit_test(both_forms_write_the_same_bytes_and_no_more_than_the_built_in),
        cmocka_unit_test(under_one_bit_a_key_counts_as_one),
        cmocka_unit_test(a_short_or_unknown_filter_answers_maybe),
        cmocka_unit_test(a_database_survives_each_switch_of_policy),
        cmocka_unit_test(the_c_interface_writes_filters_that_cpp_uses),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
