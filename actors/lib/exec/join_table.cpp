#include "actors/lib/exec/join_table.hpp"

#include <algorithm>
#include <numeric>

namespace sixty::exec {

using vectors::chunk;
using vectors::chunk_rows;
using vectors::column;

join_table::join_table(query_context& query, const physical::join& plan, std::span<const sql_type> types)
    : query_(query),
      plan_(plan),
      types_(types),
      drops_repeats_(!plan.keys.empty() && !plan.gives_pairs && plan.conditions.empty() && !plan.is_single &&
                     plan.of_build == physical::lone_rows::none),
      memory_(query.memory) {
  start_afresh();
}

void join_table::start_afresh() {
  std::vector<key_column> keys;
  keys.reserve(plan_.keys.size());
  for (const physical::join_key& key : plan_.keys)
    keys.push_back({types_[key.build].held_as(), key.nulls_match});
  held_.emplace(row_block(types_), key_table(keys, query_.memory));
}

void join_table::clear() {
  if (rows() == 0) return;
  if (expected_memory() > query_.memory.floor()) start_afresh();
  held_->block.clear();
  held_->keys.clear();
  held_->starts.clear();
  held_->listed_rows.clear();
  memory_.force(0);
}

std::size_t join_table::expected_memory() const {
  if (drops_repeats_) return block().memory() + held_->keys.memory();
  // An id, a place, a start, and a mark.
  constexpr std::size_t list_bytes = 13;
  std::size_t bytes = block().memory() + rows();
  if (plan_.keys.empty()) return bytes;
  bytes += hash_index::memory_for(rows()) + rows() * (list_bytes + plan_.keys.size() * sizeof(std::uint64_t));
  for (const physical::join_key& key : plan_.keys) {
    if (types_[key.build].held_as() == layout::bytes) bytes += 2 * block().columns[key.build].memory();
  }
  return bytes;
}

chunk* join_table::fill(row_source& source, chunk* first) {
  bool has_room = true;
  for (chunk* added = first != nullptr ? first : source.next(); added != nullptr; added = source.next()) {
    if (!has_room) return added;
    query_.check_cancelled();
    add(*added);
    has_room = rows() < most_ids && memory_.try_resize(expected_memory());
  }
  return nullptr;
}

void join_table::add(chunk& added) {
  if (!drops_repeats_) return held_->block.append(added);
  key_columns_.clear();
  for (const physical::join_key& key : plan_.keys) key_columns_.push_back(added[key.build]);
  per_row<std::uint32_t> ids;
  const vectors::row_list fresh = held_->keys.insert(key_columns_, added.rows(), ids.data());
  if (fresh.size() == added.rows()) return held_->block.append(added);
  fresh_.select(added, fresh);
  if (!fresh.empty()) held_->block.append(fresh_);
}

void join_table::finish(bool is_shared) {
  constexpr std::size_t most_dictionary_entries = 1 << 17;
  constexpr std::size_t many_probes = 1 << 15;
  version_ = vectors::new_dictionary_id();
  views_.clear();
  dictionaries_.assign(types_.size(), {});
  for (const vectors::column_store& each : block().columns) {
    const column view = each.view();
    if (view.held == layout::bytes && rows() <= most_dictionary_entries) {
      dictionaries_[views_.size()] = {vectors::new_dictionary_id(), rows(), view};
    }
    views_.push_back(view);
  }
  if (plan_.keys.empty()) {
    if (rows() > 1) held_->starts = {0, static_cast<std::uint32_t>(rows())};
    return;
  }
  if (!drops_repeats_) number_keys();
  held_->keys.prepare_to_find(is_shared ? std::min(many_probes, 256 * rows()) : 0);
  if (held_->keys.size() < rows()) list_rows();
}

void join_table::number_keys() {
  key_table& keys = held_->keys;
  keys.trust_ranges();
  held_->ids.resize(rows());
  for (std::size_t first = 0; first < rows(); first += chunk_rows) {
    query_.check_cancelled();
    key_columns_.clear();
    for (const physical::join_key& key : plan_.keys)
      key_columns_.push_back(from_row(views_[key.build], first));
    keys.insert(key_columns_, std::min(chunk_rows, rows() - first), &held_->ids[first]);
    if (first == 0 && keys.size() == chunk_rows) keys.expect(rows());
  }
}

void join_table::list_rows() {
  auto& [block, keys, ids, starts, listed_rows] = *held_;
  starts.assign(keys.size() + 1, 0);
  if (std::ranges::is_sorted(ids)) {
    for (std::uint32_t row = 0; row < ids.size(); ++row) starts[ids[row] + 1] = row + 1;
    return;
  }
  for (const std::uint32_t id : ids) ++starts[id];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  listed_rows.resize(ids.size());
  for (std::uint32_t row = ids.size(); row-- > 0;) listed_rows[--starts[ids[row]]] = row;
}

void join_table::set_filters(key_filters& filters) const {
  for (const physical::filter_link& link : plan_.key_filters) {
    filters[link.filter] = make_key_filter(views_[link.column], rows());
  }
}

void join_table::find(std::span<const column> keys, std::size_t count, std::uint32_t* ids,
                      key_table::workspace& space) const {
  if (rows() == 0 || keys.empty()) {
    std::fill_n(ids, count, rows() == 0 ? no_id : 0);
    return;
  }
  held_->keys.find(keys, count, ids, space);
}

void join_table::show(std::size_t position, const std::uint32_t* picked, chunk& into) const {
  if (dictionaries_[position].size == 0) return into.add(views_[position], picked);
  into.add({.held = layout::i32, .values = picked, .coded = &dictionaries_[position]});
}

column join_table::constant_at(std::size_t position, std::size_t row) const {
  const column& view = views_[position];
  column only = view.coded != nullptr ? from_row(view.coded->entries, view.as<std::int32_t>()[row])
                                      : from_row(view, row);
  only.is_constant = true;
  if (only.nulls != nullptr && only.nulls[0] == 0) only.nulls = nullptr;
  return only;
}

}  // namespace sixty::exec
