// Boost.Bloom as a contender: inlined, with its own hashes, in each form that may be its fastest.
#include "harness.h"

#include <cstdio>

#if __has_include(<boost/bloom.hpp>)

#include <boost/bloom.hpp>

#include <algorithm>
#include <string_view>

namespace {

struct string_hash {
    using is_avalanching = std::true_type;
    size_t operator()(const bloomery_key &key) const {
        return boost::hash<std::string_view>()({static_cast<const char *>(key.data), key.size});
    }
};

enum class calls { loop, bulk };

// Boost's equal of a call into a library, for the single calls on integers.
#if defined(__clang__)
#define BEHIND_A_CALL __attribute__((noinline))
#else
#define BEHIND_A_CALL __attribute__((noipa))
#endif

template <class Filter> BEHIND_A_CALL void insert_one(Filter &filter, uint64_t key) {
    filter.insert(key);
}

template <class Filter> BEHIND_A_CALL bool check_one(const Filter &filter, uint64_t key) {
    return filter.may_contain(key);
}

// It has no add-if-new, so that is a check and an insert.
template <calls How, class Filter, class Key>
void add_keys(Filter &filter, const Key *keys, const workload &work) {
    const size_t count = work.count;
    if (work.if_new) {
        std::transform(keys, keys + count, work.answers, [&](const Key &key) {
            bool is_new = !filter.may_contain(key);
            filter.insert(key);
            return is_new;
        });
    } else if (How == calls::bulk) {
        for (size_t start = 0; start < count; start += work.batch) {
            filter.insert(keys + start, keys + std::min(count, start + work.batch));
        }
    } else {
        std::for_each(keys, keys + count, [&](const Key &key) { filter.insert(key); });
    }
}

template <calls How, class Filter, class Key>
void check_keys(const Filter &filter, const Key *keys, const workload &work) {
    bool *found = work.answers;
    const size_t count = work.count;
    if (How == calls::bulk) {
        for (size_t start = 0; start < count; start += work.batch) {
            filter.may_contain(keys + start, keys + std::min(count, start + work.batch),
                               [&](const Key & /*key*/, bool answer) { *found++ = answer; });
        }
    } else {
        std::transform(keys, keys + count, found,
                       [&](const Key &key) { return filter.may_contain(key); });
    }
}

template <size_t Blocks, class Block, calls How> struct variant {
    struct filters {
        boost::bloom::filter<uint64_t, Blocks, Block> integers;
        boost::bloom::filter<bloomery_key, Blocks, Block, 0, string_hash> strings;
    };

    static filters &of(const contender *self) {
        return *static_cast<filters *>(self->filter);
    }

    // Two blocks a key only pay at strict rates, and the bulk calls only with a batch.
    static bool create(contender *self, const workload *work) {
        if ((Blocks > 1 && work->rate > 1e-4) || (How == calls::bulk && work->batch == 1)) {
            return false;
        }
        self->filter = new filters;
        if (work->longest != 0) {
            of(self).strings.reset(work->count, work->rate);
        } else {
            of(self).integers.reset(work->count, work->rate);
        }
        return true;
    }

    static void clear(contender *self, const workload *work) {
        work->longest != 0 ? of(self).strings.clear() : of(self).integers.clear();
    }

    static void add(contender *self, const workload *work) {
        auto &integers = of(self).integers;
        const uint64_t *keys = work->added.integers;
        if (keys == nullptr) {
            add_keys<How>(of(self).strings, work->added.strings, *work);
        } else if (work->batch == 1 && !work->if_new) {
            std::for_each(keys, keys + work->count,
                          [&](uint64_t key) { insert_one(integers, key); });
        } else {
            add_keys<How>(integers, keys, *work);
        }
    }

    static void check(contender *self, const workload *work) {
        const auto &integers = of(self).integers;
        const uint64_t *keys = work->checked.integers;
        if (keys == nullptr) {
            check_keys<How>(of(self).strings, work->checked.strings, *work);
        } else if (work->batch == 1) {
            std::transform(keys, keys + work->count, work->answers,
                           [&](uint64_t key) { return check_one(integers, key); });
        } else {
            check_keys<How>(integers, keys, *work);
        }
    }

    static size_t bytes(const contender *self) {
        return (of(self).integers.capacity() + of(self).strings.capacity()) / 8;
    }

    static void destroy(contender *self) {
        delete &of(self);
    }

    static contender named(const char *name) {
        return {name, {}, nullptr, create, clear, add, check, bytes, destroy};
    }
};

} // namespace

size_t boost_contenders(contender variants[MAX_BOOST_VARIANTS]) {
    using narrow = boost::bloom::fast_multiblock32<8>;
    using wide = boost::bloom::fast_multiblock64<8>;
    const contender all[] = {
        variant<1, narrow, calls::loop>::named("Boost 32, loop"),
        variant<1, narrow, calls::bulk>::named("Boost 32, bulk"),
        variant<1, wide, calls::loop>::named("Boost 64, loop"),
        variant<1, wide, calls::bulk>::named("Boost 64, bulk"),
        variant<2, narrow, calls::loop>::named("Boost 2x32, loop"),
        variant<2, narrow, calls::bulk>::named("Boost 2x32, bulk"),
        variant<2, wide, calls::loop>::named("Boost 2x64, loop"),
        variant<2, wide, calls::bulk>::named("Boost 2x64, bulk"),
    };
    std::copy(std::begin(all), std::end(all), variants);
    return std::size(all);
}

#else

size_t boost_contenders(contender /*variants*/[MAX_BOOST_VARIANTS]) {
    std::puts(
        "Skipping Boost.Bloom: it needs Boost 1.91, which ./dev installs through micromamba.");
    return 0;
}

#endif
