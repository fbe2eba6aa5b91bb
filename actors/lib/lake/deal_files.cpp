#include "actors/lib/lake/deal_files.hpp"

#include <algorithm>

#include "messages/base/bytes.hpp"

namespace sixty::lake {
namespace {

/// Opening a file costs about as much as reading this much of it.
constexpr std::uint64_t cost_of_a_file = 64 * kibibyte;

std::uint64_t weight_of(const file_piece& piece) {
  return piece.end - piece.first + (piece.first == 0 ? cost_of_a_file : 0);
}

std::uint64_t weight_of(const std::vector<file_piece>& pieces) {
  std::uint64_t total = 0;
  for (const auto& each : pieces) total += weight_of(each);
  return total;
}

std::vector<file_piece> cut(const std::vector<file_piece>& files, const cutting& how, std::uint64_t size) {
  std::vector<file_piece> pieces;
  for (const file_piece& file : files) {
    // One that is compressed under another name is found out when it is read.
    const bool is_compressed = file.object.key.ends_with(".gz") || file.object.key.ends_with(".zst");
    const bool can_cut = how.is_parquet || (how.can_cut_text && !is_compressed);
    const std::uint64_t count =
        can_cut ? std::max<std::uint64_t>(file.end / std::max({size, how.least_piece, std::uint64_t{1}}), 1)
                : 1;
    for (std::uint64_t i = 0; i < count; ++i) {
      pieces.push_back({file.store, file.object, file.end / count * i,
                        i + 1 == count ? file.end : file.end / count * (i + 1)});
    }
  }
  return pieces;
}

/// Calls `take` with each piece, and which of `count` equal parts of the whole its middle is in.
void divide(std::vector<file_piece> pieces, std::size_t count, const auto& take) {
  const uint128 total = weight_of(pieces);
  uint128 before = 0;
  for (auto& each : pieces) {
    const std::uint64_t weight = weight_of(each);
    take(std::move(each), static_cast<std::size_t>((before + weight / 2) * count / total));
    before += weight;
  }
}

}  // namespace

std::vector<std::vector<file_piece>> shares_of(const std::vector<file_piece>& files, const cutting& how,
                                               std::size_t most) {
  constexpr std::uint64_t pieces_in_a_share = 32;
  const std::uint64_t total = weight_of(files);
  auto pieces = cut(files, how, most == 1 ? UINT64_MAX : total / (most * pieces_in_a_share));
  // A file that cannot be cut is better dealt out to several nodes by one reader.
  std::uint64_t heaviest = 1;
  for (const auto& each : pieces) heaviest = std::max(heaviest, weight_of(each));
  std::vector<std::vector<file_piece>> shares(
      std::clamp<std::size_t>((total + heaviest / 2) / heaviest, 1, most));
  divide(std::move(pieces), shares.size(), [&](file_piece piece, std::size_t number) {
    std::vector<file_piece>& share = shares[number];
    if (share.empty() || piece.first == 0) return share.push_back(std::move(piece));
    share.back().end = piece.end;
  });
  std::erase_if(shares, [](const auto& each) { return each.empty(); });
  return shares;
}

std::vector<dealt_piece> deal_pieces(const std::vector<file_piece>& files, const cutting& how,
                                     const cluster_shape& shape) {
  constexpr std::uint64_t pieces_for_a_node = 64;
  constexpr std::uint64_t most_for_a_node = 4096;
  constexpr std::uint64_t largest_piece = 64 * mebibyte;
  const std::uint64_t for_a_node = weight_of(files) / shape.nodes;
  const std::uint64_t size =
      std::max(std::min(for_a_node / pieces_for_a_node, largest_piece), for_a_node / most_for_a_node);
  std::vector<distribution_id> by_node;
  for (const node_id node : shape.members())
    std::ranges::copy(shape.distributions_of(node), std::back_inserter(by_node));
  std::vector<dealt_piece> dealt;
  divide(cut(files, how, size), by_node.size(),
         [&](file_piece piece, std::size_t number) { dealt.push_back({std::move(piece), by_node[number]}); });
  return dealt;
}

}  // namespace sixty::lake
