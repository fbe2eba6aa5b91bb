#pragma once

#include <vector>

#include "actors/lib/vectors/column.hpp"

namespace sixty::vectors {

/// Makes a buffer an array of `count` elements, whose values are unset.
template <class T>
T* array_in(byte_buffer& buffer, std::size_t count) {
  buffer.resize(0);
  return reinterpret_cast<T*>(buffer.extend(count * sizeof(T)));
}

/// Room for texts. They stay where they are until it is cleared, and have slack after them.
class text_arena {
 public:
  /// Room for up to `size` bytes and their slack. `take` then says how many were used.
  char* room_for(std::size_t size) {
    if (size > left_ || next_ == nullptr) add_block(size);
    return next_;
  }
  std::string_view take(std::size_t size) {
    left_ -= size;
    return {std::exchange(next_, next_ + size), size};
  }
  /// `text` has to have slack, as a column's do.
  std::string_view keep(std::string_view text) {
    copy_with_slack(room_for(text.size()), text.data(), text.size());
    return take(text.size());
  }
  /// For any other text.
  std::string_view keep_exactly(std::string_view text) {
    text.copy(room_for(text.size()), text.size());
    return take(text.size());
  }

  /// Keeps some of its memory for the next texts.
  void clear();
  std::size_t memory() const { return memory_; }

 private:
  void add_block(std::size_t size);

  std::vector<byte_buffer> blocks_;
  char* next_ = nullptr;
  std::size_t left_ = 0;
  std::size_t memory_ = 0;
};

/// What a computed column's arrays lie in. It is used again for each chunk.
struct column_buffer {
  byte_buffer values;
  byte_buffer nulls;
};

/// A constant column that holds its own value.
class constant_column {
 public:
  constant_column(const value& given, layout held);
  const column& view() const { return view_; }

 private:
  byte_buffer element_;
  byte_buffer text_;
  column view_;
};

}  // namespace sixty::vectors
