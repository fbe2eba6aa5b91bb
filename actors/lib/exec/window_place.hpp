#pragma once

#include <array>

#include "actors/lib/exec/sorted_rows.hpp"

namespace sixty::exec {

/// The rows that a window is about to give, and where each stands among the sorted rows. It moves through
/// them a page at a time, and works out only what is asked for.
class window_place {
 public:
  /// For each row, the numbers of some sorted rows: from `begin` up to `end`. Neither ever goes back.
  struct spans {
    const std::int64_t* begin = nullptr;
    const std::int64_t* end = nullptr;
  };

  explicit window_place(sorted_rows& all) : all_(all) {}

  void restart();
  /// Returns whether there are more rows.
  bool advance();

  std::int64_t first() const { return page_.first; }
  std::size_t count() const { return page_.count; }
  const std::uint8_t* marks() const { return page_.marks; }
  vectors::chunk& rows() { return rows_; }

  // What is asked for on one page has to be asked for on every page.
  const std::int64_t* partition_begins() { return begins_of(partitions_); }
  const std::int64_t* peer_begins() { return begins_of(peers_); }
  spans partitions() { return {begins_of(partitions_), ends_of(partitions_)}; }
  spans peers() { return {begins_of(peers_), ends_of(peers_)}; }
  /// They are valid until it is called again.
  spans frames(const physical::frame& bounds);

 private:
  /// The stretches of rows that start at such a mark or a higher one.
  struct stretches {
    vectors::row_mark starts_at = vectors::new_keys;
    bool has_begins = false;
    bool has_ends = false;
    /// Of the last row that was asked about.
    std::int64_t last_begin = 0;
    std::int64_t last_end = 0;
    byte_buffer begins;
    byte_buffer ends;
  };

  const std::int64_t* begins_of(stretches& level) const;
  const std::int64_t* ends_of(stretches& level);
  std::int64_t next_mark(vectors::row_mark least);

  sorted_rows& all_;
  sorted_rows::page page_;
  vectors::chunk rows_;
  stretches partitions_{.starts_at = vectors::new_group};
  stretches peers_;
  byte_buffer frame_begins_;
  byte_buffer frame_ends_;
};

/// Works out one function of a window. It sees each page once, in order.
class window_call {
 public:
  virtual ~window_call() = default;
  /// It is valid until the next call.
  virtual vectors::column compute(window_place& here) = 0;
};

}  // namespace sixty::exec
