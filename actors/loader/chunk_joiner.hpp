#pragma once

#include "actors/lib/text/chunk_reader.hpp"
#include "messages/base/error.hpp"

namespace sixty {

/// Where a later file's text starts in a chunk.
struct joint {
  /// As the chunk's lines are counted, on from its first.
  std::uint64_t line = 0;
  text::file_position start;
};

struct joined_chunk {
  text::file_chunk chunk;
  std::vector<joint> joints;
};

/// Makes one chunk of small files that are written alike. On its own, each would become a few rows for every
/// distribution, and their messages would cost more than their rows.
class chunk_joiner {
 public:
  /// It joins chunks until they have `size` bytes, so 0 joins none.
  chunk_joiner(text::chunk_reader reader, std::size_t size) : reader_(std::move(reader)), size_(size) {}

  std::optional<joined_chunk> next();

 private:
  bool is_small(const text::file_chunk& chunk) const;

  text::chunk_reader reader_;
  std::size_t size_;
  /// What came after the last chunk that was given. An error waits, since that chunk may have an earlier one.
  std::optional<text::file_chunk> ahead_;
  std::optional<error> fault_;
};

}  // namespace sixty
