#pragma once

#include <memory>
#include <vector>

#include "actors/lib/vectors/buffers.hpp"

namespace sixty::vectors {

/// A column that owns copies of its values, and grows. Integers stay as narrow as they come. An entry of a
/// dictionary of texts is copied once, however many rows have it.
class column_store {
 public:
  /// `held` is the layout of the column's type.
  explicit column_store(layout held);

  /// `from` is flat, constant or coded.
  void append(const column& from, std::size_t rows);
  /// Keeps some of its memory.
  void clear();

  std::size_t rows() const { return rows_; }
  std::size_t memory() const;
  /// Flat, with the exact range of its integers, or else coded text. It is valid until the store changes, and
  /// stays so if the store is moved. Any number of threads may ask.
  column view() const;

 private:
  void append_nulls(const std::uint8_t* nulls, std::size_t count);
  void append_numbers(const column& flat, std::size_t rows);
  void append_texts(const column& flat, std::size_t count);
  void append_coded_texts(const column& coded, std::size_t rows);
  void append_own_codes(std::size_t first, std::size_t count);
  column stored_values() const;

  layout held_;
  std::size_t rows_ = 0;
  /// The rows' values, or the entries if there are `codes_`.
  std::size_t count_ = 0;
  column_buffer stored_;
  bool has_nulls_ = false;
  std::optional<value_range> range_;
  text_arena texts_;
  column_buffer scratch_;

  byte_buffer codes_;
  std::unique_ptr<dictionary> dictionary_;
  /// For each entry of the dictionary that was last seen, its own code, or -1.
  std::vector<std::int32_t> own_codes_;
  std::uint64_t last_dictionary_ = 0;
};

}  // namespace sixty::vectors
