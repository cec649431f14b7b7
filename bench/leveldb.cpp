/* Our LevelDB policy beside the built-in one at 10 bits a key: in real databases, then alone. */
#include "../tests/leveldb/database.hpp"
#include "harness.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <vector>

#include <unistd.h>

namespace {

constexpr int bits_per_key = 10;
constexpr size_t probes = 20000;

/* Records the nanoseconds a key that one round of work takes. */
template <typename Work> void time_round(timing &measured, size_t keys, const Work &work) {
    const double start = now_ns();
    work();
    measured.ns[measured.rounds++] = (now_ns() - start) / static_cast<double>(keys);
}

struct Trial {
    Policy policy;
    std::unique_ptr<Database> database{};
    timing look_ups{};
    uint64_t reads = 0;
};

void look_up_absent(Trial &trial, const std::vector<std::string> &keys) {
    const uint64_t before = trial.database->reads();
    time_round(trial.look_ups, keys.size(), [&] {
        for (const std::string &key : keys) {
            if (trial.database->holds(key)) {
                throw std::runtime_error("an absent key was found");
            }
        }
    });
    trial.reads += trial.database->reads() - before;
}

void race_databases(const KeyPattern &pattern, size_t value_size) {
    const auto folder =
        std::filesystem::temp_directory_path() / ("bloomery-bench-" + std::to_string(getpid()));
    std::filesystem::create_directory(folder);
    const uint64_t count = value_size < 1000 ? 200000 : 50000;
    std::array<Trial, 3> trials{{{nullptr},
                                 {Policy(leveldb::NewBloomFilterPolicy(bits_per_key))},
                                 {c_policy(bits_per_key)}}};
    for (size_t i = 0; i < trials.size(); i++) {
        trials[i].database =
            std::make_unique<Database>(folder / std::to_string(i), trials[i].policy.get());
        trials[i].database->fill(pattern, count, value_size);
    }
    uint64_t seed = value_size;
    for (int round = 0; round < 9; round++) {
        std::vector<std::string> keys(probes);
        for (std::string &key : keys) {
            key = pattern.key(next_random(&seed) % count * 2 + 1);
        }
        for (Trial &trial : trials) {
            look_up_absent(trial, keys);
        }
    }
    std::printf("  %-10s %5zu", pattern.name, value_size);
    for (Trial &trial : trials) {
        const auto asked = static_cast<double>(trial.look_ups.rounds * probes);
        std::printf("  %7.2f%% %5.0f ns", 100 * static_cast<double>(trial.reads) / asked,
                    median(&trial.look_ups));
        trial.database.reset();
    }
    const ratio speed = speed_ratio(&trials[2].look_ups, &trials[1].look_ups);
    std::printf("  %.2f x (%.2f to %.2f)\n", speed.median, speed.low, speed.high);
    std::filesystem::remove_all(folder);
}

struct Calls {
    timing build{}, absent{}, present{};
};

/* Builds a run of filters with `size` keys each, then asks each for as many keys. */
void time_calls(const leveldb::FilterPolicy &policy, const std::vector<leveldb::Slice> &stored,
                const std::vector<leveldb::Slice> &absent, size_t size, Calls &calls) {
    const size_t filters = stored.size() / size;
    std::string bytes;
    bytes.reserve(stored.size() * 2);
    time_round(calls.build, filters * size, [&] {
        for (size_t i = 0; i < filters; i++) {
            policy.CreateFilter(&stored[i * size], static_cast<int>(size), &bytes);
        }
    });
    const size_t length = bytes.size() / filters;
    const auto ask = [&](const std::vector<leveldb::Slice> &keys) {
        for (size_t i = 0; i < filters; i++) {
            for (size_t j = i * size; j < (i + 1) * size; j++) {
                policy.KeyMayMatch(keys[j], {&bytes[i * length], length});
            }
        }
    };
    time_round(calls.absent, filters * size, [&] { ask(absent); });
    time_round(calls.present, filters * size, [&] { ask(stored); });
}

void race_calls(const char *form, const leveldb::FilterPolicy &policy, size_t size) {
    std::vector<std::string> keys(4 * probes);
    std::generate(keys.begin(), keys.end(),
                  [number = 0U]() mutable { return random_key(number++); });
    const std::vector<leveldb::Slice> stored(keys.begin(), keys.begin() + 2 * probes);
    const std::vector<leveldb::Slice> absent(keys.begin() + 2 * probes, keys.end());
    const Policy built_in(leveldb::NewBloomFilterPolicy(bits_per_key));
    Calls ours;
    Calls theirs;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        time_calls(policy, stored, absent, size, ours);
        time_calls(*built_in, stored, absent, size, theirs);
    }
    const std::string label = std::string(form) + ", " + std::to_string(size) + " keys a filter, ";
    print_comparison((label + "build").c_str(), &ours.build, "built-in", &theirs.build, 1);
    print_comparison((label + "absent").c_str(), &ours.absent, "built-in", &theirs.absent, 1);
    print_comparison((label + "present").c_str(), &ours.present, "built-in", &theirs.present, 1);
}

} // namespace

int main() try {
    std::puts("Block reads and time for each absent key. Targets: under 1%, and at least 1 x.");
    std::puts("  keys       value          no filter           built-in               ours");
    for (const KeyPattern &pattern : key_patterns) {
        for (const size_t value_size : {8U, 100U, 1000U}) {
            race_databases(pattern, value_size);
        }
    }
    std::puts("The policy's own calls, on random keys of 16 bytes");
    for (const size_t size : {5U, 36U, 200U}) {
        race_calls("C", *c_policy(bits_per_key), size);
        race_calls("C++", bloomery::LevelDbPolicy(bits_per_key), size);
    }
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
