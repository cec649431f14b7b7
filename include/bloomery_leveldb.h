/* A filter policy for LevelDB, to use in place of the built-in one. Its filters take the same
 * bytes, and at 10 bits a key let through under 1% of absent keys, whatever the keys look like.
 *
 * The C and the C++ form read each other's tables, at any number of bits a key. A number under 1
 * counts as 1. Like the built-in policy, this one suits only comparators under which equal keys
 * have equal bytes. */
#ifndef BLOOMERY_LEVELDB_H
#define BLOOMERY_LEVELDB_H

#include <bloomery.h>
#include <leveldb/c.h>

/* LevelDB stores this name in each table, and uses only the filters whose name it is given. */
#define BLOOMERY_LEVELDB_NAME "bloomery.Bare1"

#ifdef __cplusplus
extern "C" {
#endif

/* For leveldb_options_set_filter_policy; NULL if memory ran out. Once every database that uses it
 * is closed, free it with leveldb_filterpolicy_destroy. */
BLOOMERY_API leveldb_filterpolicy_t *bloomery_leveldb_policy(int bits_per_key);

#ifdef __cplusplus
}

#include <leveldb/filter_policy.h>
#include <leveldb/slice.h>

namespace bloomery {

/* For leveldb::Options::filter_policy. It must outlive every database that uses it. */
class LevelDbPolicy final : public leveldb::FilterPolicy {
  public:
    explicit LevelDbPolicy(int bits_per_key)
        : bits_per_key_(bits_per_key < 1 ? 1 : static_cast<uint32_t>(bits_per_key)) {
    }

    const char *Name() const override {
        return BLOOMERY_LEVELDB_NAME;
    }

    void CreateFilter(const leveldb::Slice *keys, int count, std::string *filters) const override {
        const size_t start = filters->size();
        const size_t size = bloomery_bare_size(static_cast<size_t>(count), bits_per_key_);
        filters->resize(start + size);
        char *filter = &(*filters)[start];
        bloomery_bare_init(filter, size, static_cast<size_t>(count));
        for (int i = 0; i < count; i++) {
            bloomery_bare_add(filter, size, keys[i].data(), keys[i].size());
        }
    }

    bool KeyMayMatch(const leveldb::Slice &key, const leveldb::Slice &filter) const override {
        return bloomery_bare_contains(filter.data(), filter.size(), key.data(), key.size());
    }

  private:
    uint32_t bits_per_key_;
};

} // namespace bloomery
#endif

#endif
