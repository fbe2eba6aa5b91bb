#include "actors/lib/exec/join_prober.hpp"

#include <algorithm>
#include <numeric>

#include "actors/lib/exec/memory_gate.hpp"

namespace sixty::exec {
namespace {

using physical::lone_rows;
using vectors::chunk;
using vectors::column;
using vectors::row_list;

column constant_bit(bool is_set) {
  static constexpr std::array<std::uint8_t, 2 + byte_buffer::slack> bits{0, 1};
  return {.held = layout::u8,
          .is_constant = true,
          .values = &bits[is_set ? 1 : 0],
          .range = vectors::value_range{0, 1}};
}

/// As `chunk::reset` takes them: null if they are just all the rows.
const std::uint32_t* picks_of(row_list picked, std::size_t rows) {
  const row_list all = vectors::first_rows(rows);
  return picked.size() == rows && (picked.data() == all.data() || std::ranges::equal(picked, all))
             ? nullptr
             : picked.data();
}

}  // namespace

join_prober::join_prober(query_context& query, const physical::join& plan,
                         std::span<const sql_type> probe_types)
    : query_(query),
      plan_(plan),
      probe_types_(probe_types),
      needs_pairs_(plan.gives_pairs || !plan.conditions.empty() || plan.is_single),
      marks_probe_(plan.of_probe != lone_rows::none || plan.is_single),
      finder_(query, plan, probe_types) {
  if (!plan.conditions.empty()) conditions_.emplace(plan.conditions, make_memory_gate(query.memory));
}

void join_prober::start(const join_table& table, probe_history* history) {
  table_ = &table;
  history_ = history;
  probe_ = nullptr;
  rows_before_ = next_lone_row_ = 0;
  if (std::exchange(table_version_, table.version()) != table.version()) search_space_.forget();
  all_columns_.resize(probe_types_.size() + table.types().size());
  std::iota(all_columns_.begin(), all_columns_.end(), 0);
  if (plan_.of_build != lone_rows::none) build_matched_.assign(table.rows(), 0);
  finder_.start(table, probe_matched_.data(), build_matched_.data());
}

chunk* join_prober::next(row_source& probe) {
  while (true) {
    query_.check_cancelled();
    if (probe_ == nullptr) {
      chunk* added = probe.next();
      if (added == nullptr) return nullptr;
      take(*added);
    }
    if (const auto candidates = finder_.next()) {
      const row_pairs pairs = that_meet_conditions(*candidates);
      if (pairs.probe_rows.empty()) continue;
      mark(pairs);
      if (plan_.gives_pairs) return &show(pairs, plan_.columns);
    } else if (chunk* lone = finish_chunk()) {
      return lone;
    }
  }
}

void join_prober::take(chunk& probe) {
  probe_ = &probe;
  key_columns_.clear();
  for (const physical::join_key& key : plan_.keys) key_columns_.push_back(probe[key.probe]);
  table_->find(key_columns_, probe.rows(), ids_.data(), search_space_);
  std::fill_n(probe_matched_.begin(), probe.rows(), 0);
  if (history_ != nullptr && marks_probe_) {
    history_->matched.resize(std::max<std::size_t>(history_->matched.size(), rows_before_ + probe.rows()));
    for (std::size_t row = 0; row < probe.rows(); ++row)
      probe_matched_[row] = history_->matched[rows_before_ + row];
  }
  if (needs_pairs_) return finder_.take(probe, ids_.data());
  mark_by_keys();
}

void join_prober::mark_by_keys() {
  const std::size_t rows = probe_->rows();
  if (plan_.of_build == lone_rows::none) {
    return vectors::vectorized([rows, ids = ids_.data(), matched = probe_matched_.data()] {
      for (std::size_t row = 0; row < rows; ++row) matched[row] |= ids[row] != no_id;
    });
  }
  std::uint8_t* matched = build_matched_.data();
  const auto starts = table_->starts();
  const auto listed = table_->listed_rows();
  const auto row_at = [&](std::uint32_t place) { return listed.empty() ? place : listed[place]; };
  for (const std::uint32_t row : rows_found(ids_.data(), rows, probe_rows_)) {
    const std::uint32_t id = ids_[row];
    if (starts.empty()) {
      matched[id] = 1;
    } else if (matched[row_at(starts[id])] == 0) {
      for (std::uint32_t place = starts[id]; place < starts[id + 1]; ++place) matched[row_at(place)] = 1;
    }
  }
}

row_pairs join_prober::that_meet_conditions(row_pairs pairs) {
  if (!conditions_ || pairs.probe_rows.empty()) return pairs;
  const row_list passed = conditions_->select(show(pairs, all_columns_));
  if (passed.size() == pairs.probe_rows.size()) return pairs;
  look_up(pairs.probe_rows.data(), passed.data(), passed.size(), probe_rows_.data());
  pairs.probe_rows = {probe_rows_.data(), passed.size()};
  if (pairs.build_rows == nullptr) return pairs;
  look_up(pairs.build_rows, passed.data(), passed.size(), build_rows_.data());
  pairs.build_rows = build_rows_.data();
  return pairs;
}

void join_prober::mark(const row_pairs& pairs) {
  if (marks_probe_) {
    std::uint8_t again = 0;
    for (const std::uint32_t row : pairs.probe_rows) again |= std::exchange(probe_matched_[row], 1);
    if (plan_.is_single && again != 0) {
      fail(errc::subquery_too_long, "A subquery that is used as a value returned more than one row.");
    }
  }
  if (plan_.of_build == lone_rows::none) return;
  std::uint8_t* matched = build_matched_.data();
  const bool has_one = pairs.build_rows == nullptr;
  for (const std::uint32_t row :
       has_one ? row_list(&pairs.only_build_row, 1) : row_list(pairs.build_rows, pairs.probe_rows.size())) {
    matched[row] = 1;
  }
}

chunk& join_prober::show(const row_pairs& pairs, std::span<const std::uint32_t> columns) {
  const std::size_t probe_width = probe_types_.size();
  shown_.reset(pairs.probe_rows.size(), picks_of(pairs.probe_rows, probe_->rows()));
  for (const std::uint32_t position : columns) {
    if (position < probe_width) {
      shown_.add_from(*probe_, position);
    } else if (position == all_columns_.size()) {
      shown_.add(constant_bit(true));
    } else if (pairs.build_rows == nullptr) {
      shown_.add(table_->constant_at(position - probe_width, pairs.only_build_row));
    } else {
      table_->show(position - probe_width, pairs.build_rows, shown_);
    }
  }
  return shown_;
}

row_list join_prober::lone_among(const std::uint8_t* matched, std::size_t count, lone_rows wanted) {
  if (wanted == lone_rows::marked) return vectors::first_rows(count);
  vectors::vectorized([=, flip = std::uint8_t{wanted == lone_rows::unmatched}, is_wanted = marks_.data()] {
    for (std::size_t row = 0; row < count; ++row) is_wanted[row] = matched[row] ^ flip;
  });
  return vectors::rows_where(marks_.data(), count, probe_rows_.data());
}

column join_prober::marks(const std::uint8_t* matched, lone_rows given) {
  if (given != lone_rows::marked) return constant_bit(given == lone_rows::matched);
  std::copy_n(matched, shown_.rows(), marks_.data());
  return {.held = layout::u8, .values = marks_.data(), .range = vectors::value_range{0, 1}};
}

chunk* join_prober::finish_chunk() {
  const chunk& probe = *std::exchange(probe_, nullptr);
  const std::uint64_t first = std::exchange(rows_before_, rows_before_ + probe.rows());
  if (history_ != nullptr && !history_->is_last_piece) {
    for (std::size_t row = 0; marks_probe_ && row < probe.rows(); ++row)
      history_->matched[first + row] = probe_matched_[row] != 0;
    return nullptr;
  }
  if (plan_.of_probe == lone_rows::none) return nullptr;
  const row_list lone = lone_among(probe_matched_.data(), probe.rows(), plan_.of_probe);
  if (lone.empty()) return nullptr;
  shown_.reset(lone.size(), lone.size() == probe.rows() ? nullptr : lone.data());
  for (const std::uint32_t position : plan_.columns) {
    if (position < probe_types_.size()) {
      shown_.add_from(probe, position);
    } else if (position == all_columns_.size()) {
      shown_.add(marks(probe_matched_.data(), plan_.of_probe));
    } else {
      shown_.add(vectors::null_column(table_->types()[position - probe_types_.size()].held_as()));
    }
  }
  return &shown_;
}

chunk* join_prober::next_lone_of_build() {
  while (next_lone_row_ < build_matched_.size()) {
    query_.check_cancelled();
    const std::size_t count = std::min(vectors::chunk_rows, build_matched_.size() - next_lone_row_);
    const std::size_t first = std::exchange(next_lone_row_, next_lone_row_ + count);
    const row_list lone = lone_among(&build_matched_[first], count, plan_.of_build);
    if (lone.empty()) continue;
    for (std::size_t i = 0; i < lone.size(); ++i) build_rows_[i] = first + lone[i];
    shown_.reset(lone.size());
    for (const std::uint32_t position : plan_.columns) {
      if (position < probe_types_.size()) {
        shown_.add(vectors::null_column(probe_types_[position].held_as()));
      } else if (position == all_columns_.size()) {
        shown_.add(marks(&build_matched_[first], plan_.of_build));
      } else {
        table_->show(position - probe_types_.size(), build_rows_.data(), shown_);
      }
    }
    return &shown_;
  }
  return nullptr;
}

}  // namespace sixty::exec
