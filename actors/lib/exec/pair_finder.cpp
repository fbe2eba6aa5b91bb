#include "actors/lib/exec/pair_finder.hpp"

#include <algorithm>
#include <numeric>

namespace sixty::exec {

using physical::lone_rows;
using vectors::chunk_rows;

pair_finder::pair_finder(query_context& query, const physical::join& plan,
                         std::span<const sql_type> probe_types)
    : plan_(plan),
      stops_at_first_partner_(!plan.gives_pairs && !plan.is_single && plan.of_build == lone_rows::none),
      skips_matched_build_rows_(!plan.gives_pairs && !plan.is_single && plan.of_build != lone_rows::none),
      ranges_(range_index::make(query, plan, probe_types)) {}

void pair_finder::start(const join_table& table, const std::uint8_t* probe_matched,
                        const std::uint8_t* build_matched) {
  table_ = &table;
  probe_matched_ = probe_matched;
  build_matched_ = build_matched;
  method_ = method::done;
  uses_ranges_ = ranges_ && ranges_->cover(table);
  listed_rows_ = uses_ranges_ ? ranges_->listed_rows() : table.listed_rows();
  skips_.clear();
}

void pair_finder::take(vectors::chunk& probe, const std::uint32_t* ids) {
  // A build row can be a constant to the conditions, which pays if each test takes in many rows.
  constexpr std::size_t many_probe_rows = 256;
  constexpr std::size_t few_build_rows = 16;
  ids_ = ids;
  rows_ = probe.rows();
  const bool suits_constants =
      rows_ >= many_probe_rows && (plan_.gives_pairs || table_->rows() <= few_build_rows);
  if (plan_.keys.empty() && !uses_ranges_ && (table_->rows() <= 1 || suits_constants)) {
    method_ = method::each_build_row;
    next_build_row_ = 0;
    return;
  }
  found_ = rows_found(ids, rows_, active_);
  method_ = table_->is_unique() ? method::unique_keys : method::lists;
  if (table_->is_unique()) return;
  next_active_ = 0;
  active_count_ = found_.size();
  const std::uint32_t* lists = table_->starts().data();
  for (std::size_t i = 0; i < found_.size(); ++i) {
    active_[i] = found_[i];
    starts_[i] = lists[ids[active_[i]]];
    ends_[i] = lists[ids[active_[i]] + 1];
  }
  if (!uses_ranges_) return;
  ranges_->narrow(probe, {active_.data(), active_count_}, starts_.data(), ends_.data());
}

std::optional<row_pairs> pair_finder::next() {
  if (method_ == method::done) return std::nullopt;
  if (method_ == method::unique_keys) return of_unique_keys();
  if (method_ == method::each_build_row) {
    if (next_build_row_ == table_->rows()) return std::nullopt;
    return row_pairs{vectors::first_rows(rows_), nullptr, next_build_row_++};
  }
  if (stops_at_first_partner_) drop_finished_rows();
  if (next_active_ == active_count_) return std::nullopt;
  const std::size_t count = skips_matched_build_rows_ ? walk_unmatched() : walk_lists();
  if (!listed_rows_.empty()) {
    for (std::size_t i = 0; i < count; ++i) places_[i] = listed_rows_[places_[i]];
  }
  return row_pairs{{probe_rows_.data(), count}, places_.data()};
}

row_pairs pair_finder::of_unique_keys() {
  method_ = method::done;
  if (found_.size() == rows_) return {found_, ids_};
  look_up(ids_, found_.data(), found_.size(), places_.data());
  return {found_, places_.data()};
}

void pair_finder::drop_finished_rows() {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < active_count_; ++i) {
    active_[kept] = active_[i];
    starts_[kept] = starts_[i];
    ends_[kept] = ends_[i];
    kept += static_cast<int>(starts_[i] < ends_[i]) & static_cast<int>(probe_matched_[active_[i]] == 0);
  }
  next_active_ = 0;
  active_count_ = kept;
}

std::size_t pair_finder::walk_lists() {
  using four_rows [[gnu::vector_size(16)]] = std::uint32_t;
  constexpr four_rows steps{0, 1, 2, 3};
  // When one partner will do, every row gets a few turns at a time, and those that find one drop out.
  const bool takes_turns = stops_at_first_partner_;
  const std::size_t most_for_a_row = takes_turns ? chunk_rows / active_count_ : chunk_rows;
  const std::size_t end = active_count_;
  std::size_t count = 0;
  std::size_t i = next_active_;
  for (; i < end; ++i) {
    const std::uint32_t start = starts_[i];
    const std::uint32_t left = ends_[i] - start;
    const std::uint32_t taken = std::min<std::size_t>(left, std::min(most_for_a_row, chunk_rows - count));
    // It writes eight at a time, into the slack, so that most lists take no branch that depends on their
    // length.
    std::uint32_t written = 0;
    do {
      for (const std::uint32_t half : {written, written + 4}) {
        store(&probe_rows_[count + half], 0, four_rows{} + active_[i]);
        store(&places_[count + half], 0, steps + (start + half));
      }
      written += 8;
    } while (written < taken);
    starts_[i] = start + taken;
    count += taken;
    if (!takes_turns && taken < left) break;
  }
  next_active_ = i;
  return count;
}

std::uint32_t pair_finder::next_unmatched(std::uint32_t place) {
  std::uint32_t found = place;
  while (found < table_->rows() && build_matched_[listed_rows_.empty() ? found : listed_rows_[found]] != 0) {
    found = skips_[found];
  }
  while (place < found) place = std::exchange(skips_[place], found);
  return found;
}

std::size_t pair_finder::walk_unmatched() {
  if (skips_.empty()) {
    skips_.resize(table_->rows());
    std::iota(skips_.begin(), skips_.end(), 1);
  }
  std::size_t count = 0;
  while (next_active_ < active_count_ && count < chunk_rows) {
    std::uint32_t& place = starts_[next_active_];
    if (place < ends_[next_active_]) place = next_unmatched(place);
    if (place >= ends_[next_active_]) {
      ++next_active_;
      continue;
    }
    probe_rows_[count] = active_[next_active_];
    places_[count++] = place++;
  }
  return count;
}

}  // namespace sixty::exec
