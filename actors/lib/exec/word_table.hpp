#pragma once

#include <vector>

#include "actors/lib/exec/hash_index.hpp"
#include "actors/lib/exec/key_packing.hpp"

namespace sixty::exec {

/// Numbers packed keys. While they come in rising order it needs no index. After that it has an array where
/// they are dense, and otherwise a hash table.
class word_table {
 public:
  /// An array of up to `spare_bytes` may be sparse.
  explicit word_table(std::size_t spare_bytes) : spare_bytes_(spare_bytes) {}

  /// Keeps its memory, and expects as many keys again.
  void clear();
  void expect(std::size_t keys) { expected_ = keys; }
  void repack(std::size_t parts, const key_packing& earlier, const key_packing& now);

  /// Gives the rows whose keys are new, in `fresh`.
  vectors::row_list insert(const std::uint64_t* packed, std::size_t rows, std::uint32_t* ids,
                           std::uint32_t* fresh);
  /// Has to come between `insert` and `find`.
  void prepare_to_find(std::size_t expected_rows);
  void find(const std::uint64_t* packed, std::size_t rows, std::uint32_t* ids) const;

  std::size_t size() const { return size_; }
  std::size_t memory() const;
  /// That word of each key, by id.
  const std::uint64_t* words(std::size_t word) const {
    return reinterpret_cast<const std::uint64_t*>(words_[word].data());
  }

 private:
  enum class index_kind : std::uint8_t { none, array, hash };

  std::uint64_t* words_to_write(std::size_t word) {
    return reinterpret_cast<std::uint64_t*>(words_[word].data());
  }
  bool suits_array(std::size_t keys) const;
  void update_index(std::size_t more_keys);
  bool is_same(const std::uint64_t* packed, std::uint32_t row, std::uint32_t id) const;
  void append_rising(const std::uint64_t* packed, std::size_t rows, std::uint32_t* ids, std::uint32_t* fresh);
  void insert_indexed(const std::uint64_t* packed, std::size_t rows, std::uint32_t* ids,
                      std::uint32_t* fresh);
  void find_hashed(const std::uint64_t* packed, std::size_t rows, std::uint32_t* ids) const;

  std::size_t spare_bytes_;
  std::vector<byte_buffer> words_{1};
  int bits_ = 0;
  std::size_t size_ = 0;
  std::size_t expected_ = 0;
  std::size_t rows_seen_ = 0;
  bool is_rising_ = true;
  index_kind kind_ = index_kind::none;
  /// The keys from this id on are not in the index yet.
  std::size_t indexed_ = 0;
  std::vector<std::uint32_t> array_;
  hash_index hashed_;
};

}  // namespace sixty::exec
