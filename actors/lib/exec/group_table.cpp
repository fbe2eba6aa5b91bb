#include "actors/lib/exec/group_table.hpp"

#include <algorithm>

namespace sixty::exec {
namespace {

using vectors::chunk;

constexpr per_row<std::uint32_t> all_in_first_group{};

std::vector<key_column> key_columns_for(const physical::positions& keys, std::span<const sql_type> types) {
  std::vector<key_column> columns;
  for (const std::uint32_t key : keys) columns.push_back({types[key].held_as()});
  return columns;
}

}  // namespace

group_table::group_table(query_context& query, const physical::aggregate& plan,
                         std::span<const sql_type> input_types, std::span<const sql_type> types)
    : plan_(plan), keys_(key_columns_for(plan.keys, input_types), query.memory), buffers_(types.size()) {
  shared_row_counts row_counts;
  for (const physical::call& call : plan.calls) {
    sites_.push_back({query, call, input_types, types[plan.keys.size() + sites_.size()]});
    accumulators_.push_back(make_accumulator(sites_.back(), row_counts));
  }
}

void group_table::clear() {
  keys_.clear();
  sums_.clear();
  for (const auto& each : accumulators_) each->clear();
}

std::span<const vectors::column> group_table::keys_of(chunk& input) {
  key_columns_.clear();
  for (const std::uint32_t key : plan_.keys) key_columns_.push_back(input[key]);
  return key_columns_;
}

void group_table::accumulate(chunk& input, const std::uint32_t* ids) {
  const grouping rows{ids, input.rows(), size(), true, &sums_};
  for (const auto& each : accumulators_) each->add(input, rows);
  sums_.run(rows);
}

void group_table::add(chunk& input) {
  if (plan_.keys.empty()) return accumulate(input, all_in_first_group.data());
  per_row<std::uint32_t> ids;
  keys_.insert(keys_of(input), input.rows(), ids.data());
  accumulate(input, ids.data());
}

void group_table::freeze() {
  keys_.prepare_to_find(0);
  search_space_.forget();
}

vectors::row_list group_table::add_to_known(chunk& input) {
  per_row<std::uint32_t> ids;
  keys_.find(keys_of(input), input.rows(), ids.data(), search_space_);
  const vectors::row_list strangers = rows_with_id(ids.data(), input.rows(), no_id, strangers_);
  per_row<std::uint32_t> room;
  const vectors::row_list known = rows_found(ids.data(), input.rows(), room);
  per_row<std::uint32_t> known_ids;
  look_up(ids.data(), known.data(), known.size(), known_ids.data());
  known_.select(input, known);
  if (!known.empty()) accumulate(known_, known_ids.data());
  return strangers;
}

std::size_t group_table::memory() const {
  std::size_t bytes = keys_.memory();
  for (const auto& each : accumulators_) bytes += each->memory();
  return bytes;
}

void group_table::finish() {
  next_shown_ = 0;
  for (const auto& each : accumulators_) each->finish(size());
}

chunk* group_table::next() {
  if (next_shown_ == size()) return nullptr;
  std::size_t count = std::min(vectors::chunk_rows, size() - next_shown_);
  for (const auto& each : accumulators_) count = each->showable(next_shown_, count);
  shown_.reset(count);
  for (std::size_t key = 0; key < plan_.keys.size(); ++key)
    shown_.add(keys_.show(key, next_shown_, count, buffers_[key]));
  for (const auto& each : accumulators_) shown_.add(each->show(next_shown_, count));
  next_shown_ += count;
  return &shown_;
}

chunk& group_table::pass_through(chunk& input) {
  shown_.reset(input.rows());
  for (const std::uint32_t key : plan_.keys) shown_.add_from(input, key);
  for (const call_site& site : sites_) shown_.add(result_of_each_row(site, input, buffers_[shown_.width()]));
  return shown_;
}

}  // namespace sixty::exec
