#pragma once

#include "actors/lib/lake/external_rejects.hpp"
#include "actors/lib/lake/piece_rows.hpp"
#include "actors/lib/segment/segment_cache.hpp"
#include "messages/plan/scalar.hpp"

namespace sixty::lake {

/// What all the pieces of one node's scan are read with.
struct scan_setting {
  const scanned_files& files;
  /// The positions in the table of the columns that the scan gives.
  std::vector<std::size_t> wanted;
  /// They name those by their places in `wanted`.
  std::vector<scalar> conditions;
  /// It has no inputs.
  text::load_files reading;
  parquet::segment_cache& cache;
  /// What one worker may hold of a row group. A larger one is read a page at a time.
  std::uint64_t largest_group = 0;
  external_rejects rejects;

  /// If so, every column is converted, so that the rows do not depend on what a query asks for.
  bool checks_all_columns() const { return files.rule.tolerates_rejects() || files.rejects.has_value(); }
  /// Throws if files were passed over for a column that this one does not take from its folders.
  void check_pruning(const text_format& format) const;
};

std::unique_ptr<piece_rows> open_text_piece(scan_setting& scan, std::size_t number);
std::unique_ptr<piece_rows> open_parquet_piece(scan_setting& scan, std::size_t number);

}  // namespace sixty::lake
