#include "actors/control/system_views/skew.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "messages/base/words.hpp"

namespace sixty {

std::string describe_skew(const table_version& table, std::uint32_t distributions) {
  constexpr std::size_t most_named = 8;
  const table_definition& defined = table.definition;
  if (defined.distribution == distribution_kind::replicate) return "No skew: the table is replicated.";
  std::vector<std::pair<std::uint64_t, std::uint32_t>> shares(distributions);
  for (std::uint32_t i = 0; i < distributions; ++i) shares[i].second = i + 1;
  for (const auto& each : table.segments) shares.at(each->file.distribution - 1).first += each->live_rows();
  std::ranges::stable_sort(shares, std::greater(), [](const auto& share) { return share.first; });
  const double mean = static_cast<double>(table.rows) / distributions;
  std::string text = fmt::format("Skew: the fullest of {} holds {} of the table's {}, {:.2f} times the mean.",
                                 counted(distributions, "distribution"), with_commas(shares[0].first),
                                 counted(table.rows, "row"),
                                 table.rows == 0 ? 1 : static_cast<double>(shares[0].first) / mean);
  // Far more than chance gives, even in a small table.
  const double crowd = 1.5 * mean + 4 * std::sqrt(mean) + 20;
  std::erase_if(shares, [&](const auto& share) { return static_cast<double>(share.first) < crowd; });
  if (shares.empty() || defined.hash_columns.empty()) return text;
  std::vector<std::string> keys;
  keys.reserve(defined.hash_columns.size());
  for (const std::int32_t id : defined.hash_columns) {
    keys.push_back(defined.columns[defined.position_of(id)].name);
  }
  std::vector<std::string> named;
  for (const auto& [rows, id] : std::span(shares).first(std::min(shares.size(), most_named))) {
    named.push_back(fmt::format("{} ({})", id, counted(rows, "row")));
  }
  return fmt::format(
      "{}\nThe values of {} crowd {}: {}{}.\nQueries will wait for the fullest. A key with more values, or "
      "ROUND_ROBIN, would spread the rows.",
      text, join(keys, ", "), counted(shares.size(), "distribution"), join(named, ", "),
      shares.size() > most_named ? " and others" : "");
}

}  // namespace sixty
