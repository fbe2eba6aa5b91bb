#pragma once

#include "actors/lib/vectors/chunk.hpp"
#include "actors/lib/vectors/reshape.hpp"

// A chunk's texts are views, so it may stand for far more bytes than can be copied at once.
namespace sixty::exec {

/// The bytes of the texts of all the rows. Those of coded columns count only if `counts_coded`.
std::size_t text_size(vectors::chunk& rows, bool counts_coded);

/// Calls `take` with runs of the rows in turn, and the size of each one's texts that are not coded. That is
/// no more than `most_bytes`, unless the run is one row.
template <class Taker>
void in_pieces(vectors::chunk& rows, std::size_t most_bytes, const Taker& take) {
  const std::size_t size = text_size(rows, false);
  if (size <= most_bytes || rows.rows() == 1) return take(rows, size);
  const vectors::row_list all = vectors::first_rows(rows.rows());
  vectors::chunk half;
  for (const auto part : {all.first(all.size() / 2), all.subspan(all.size() / 2)}) {
    half.select(rows, part);
    in_pieces(half, most_bytes, take);
  }
}

}  // namespace sixty::exec
