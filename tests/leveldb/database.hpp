/* A real LevelDB database that counts its reads, for the tests and the benchmark. */
#ifndef BLOOMERY_TESTS_DATABASE_HPP
#define BLOOMERY_TESTS_DATABASE_HPP

#include <bloomery_leveldb.h>

#include <leveldb/db.h>
#include <leveldb/env.h>

#include <array>
#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>

using Policy = std::unique_ptr<const leveldb::FilterPolicy>;

/* LevelDB's C handle is a FilterPolicy inside. That is no promise of its interface, but it lets the
 * C form be counted and timed by the same code as the others. */
inline Policy c_policy(int bits_per_key) {
    return Policy(reinterpret_cast<leveldb::FilterPolicy *>(bloomery_leveldb_policy(bits_per_key)));
}

struct KeyPattern {
    const char *name;
    std::string (*key)(uint64_t number);
};

inline std::string big_endian_key(uint64_t number) {
    std::string key(8, 0);
    for (size_t i = 0; i < 8; i++) {
        key[i] = static_cast<char>(number >> (56 - 8 * i));
    }
    return key;
}

inline std::string decimal_key(uint64_t number) {
    const std::string digits = std::to_string(number);
    return std::string(16 - digits.size(), '0') + digits;
}

inline std::string random_key(uint64_t number) {
    const uint64_t half = (number + 1) * 0x9e3779b97f4a7c15;
    return big_endian_key(half) + big_endian_key((half ^ half >> 29) * 0xbf58476d1ce4e5b9);
}

inline constexpr std::array<KeyPattern, 3> key_patterns{
    {{"random", random_key}, {"decimal", decimal_key}, {"big-endian", big_endian_key}}};

inline void require(const leveldb::Status &status) {
    if (!status.ok()) {
        throw std::runtime_error(status.ToString());
    }
}

class CountingEnv final : public leveldb::EnvWrapper {
  public:
    CountingEnv() : EnvWrapper(Default()) {
    }

    leveldb::Status NewRandomAccessFile(const std::string &name,
                                        leveldb::RandomAccessFile **file) override {
        leveldb::Status status = target()->NewRandomAccessFile(name, file);
        if (status.ok()) {
            *file = new File(*file, reads_);
        }
        return status;
    }

    uint64_t reads() const {
        return reads_;
    }

  private:
    class File final : public leveldb::RandomAccessFile {
      public:
        File(leveldb::RandomAccessFile *file, std::atomic<uint64_t> &reads)
            : file_(file), reads_(reads) {
        }

        leveldb::Status Read(uint64_t offset, size_t size, leveldb::Slice *result,
                             char *scratch) const override {
            reads_++;
            return file_->Read(offset, size, result, scratch);
        }

      private:
        std::unique_ptr<leveldb::RandomAccessFile> file_;
        std::atomic<uint64_t> &reads_;
    };

    std::atomic<uint64_t> reads_{0};
};

/* Stores the keys of even numbers, so that each odd one is absent but lies inside some block. */
class Database {
  public:
    Database(const std::string &path, const leveldb::FilterPolicy *policy) {
        leveldb::Options options;
        options.create_if_missing = true;
        options.compression = leveldb::kNoCompression;
        options.write_buffer_size = 256 << 20; /* one table, so a look-up meets one filter */
        options.filter_policy = policy;
        options.env = &env_;
        leveldb::DB *opened = nullptr;
        require(leveldb::DB::Open(options, path, &opened));
        db_.reset(opened);
    }

    void fill(const KeyPattern &pattern, uint64_t count, size_t value_size) {
        const std::string value(value_size, 'v');
        for (uint64_t i = 0; i < count; i++) {
            require(db_->Put({}, pattern.key(2 * i), value));
        }
        db_->CompactRange(nullptr, nullptr);
    }

    /* Past the block cache, so that each block that the filter does not rule out is read. */
    bool holds(const std::string &key) {
        leveldb::ReadOptions options;
        options.fill_cache = false;
        std::string value;
        const leveldb::Status status = db_->Get(options, key, &value);
        if (!status.IsNotFound()) {
            require(status);
        }
        return status.ok();
    }

    uint64_t reads() const {
        return env_.reads();
    }

  private:
    CountingEnv env_;
    std::unique_ptr<leveldb::DB> db_;
};

#endif
