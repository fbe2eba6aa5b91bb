#pragma once

#include "messages/plan/cluster_shape.hpp"
#include "messages/plan/external_files.hpp"

// Dividing files among nodes. Each gets a run of them, in order, so that errors can be told in order too.
namespace sixty::lake {

struct cutting {
  /// No file is cut into pieces that are much smaller.
  std::uint64_t least_piece = 0;
  /// Parquet always can be.
  bool can_cut_text = true;
  bool is_parquet = false;
};

/// For a load: at most that many shares, of about one size.
std::vector<std::vector<file_piece>> shares_of(const std::vector<file_piece>& files, const cutting& how,
                                               std::size_t most);

/// For a scan: many pieces for each node, so that its workers end together. A node's are in the order of
/// their distributions.
std::vector<dealt_piece> deal_pieces(const std::vector<file_piece>& files, const cutting& how,
                                     const cluster_shape& shape);

}  // namespace sixty::lake
