#include "actors/lib/exec/range_index.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace sixty::exec {
namespace {

using vectors::chunk;
using vectors::chunk_rows;
using vectors::column;
using limits = std::numeric_limits<std::int64_t>;

enum side : std::uint8_t { probe_side = 1, build_side = 2 };

/// What may give another value when it is asked again counts as being of both.
int sides_of(const scalar& expression, std::size_t probe_width) {
  if (expression.is_column()) return expression.column < probe_width ? probe_side : build_side;
  if (expression.is_call(operation::new_guid) || expression.is_call(operation::routine))
    return probe_side | build_side;
  int sides = 0;
  for (const scalar& operand : expression.operands) sides |= sides_of(operand, probe_width);
  return sides;
}

/// It never falls as the number rises, though two numbers may share one.
template <class T>
std::int64_t rank_of(T number) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<std::int64_t>(static_cast<double>(number) + 0.0);
    return bits < 0 ? bits ^ limits::max() : bits;
  } else {
    return static_cast<std::int64_t>(std::clamp<int128>(number, limits::min(), limits::max()));
  }
}

/// False if some row's value cannot be computed. That is an error only if the join comes to test the row.
bool compute_ranks(functions::evaluator& expression, chunk& rows, std::int64_t if_null, std::int64_t* ranks) {
  vectors::column_buffer room;
  column flat;
  try {
    flat = flatten(expression.evaluate(rows)[0], rows.rows(), room);
  } catch (const failure&) {
    return false;
  } catch (const functions::chunk_too_large&) {
    return false;
  }
  with_element_type(flat.held, [&]<class T>(T) {
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      ranks[row] = flat.nulls != nullptr && flat.nulls[row] != 0 ? if_null : rank_of(flat.as<T>()[row]);
    }
  });
  return true;
}

/// For each row, the first place from its start on for which `is_before(i, place)` is false, or else its end.
/// All the searches take each step together, so that none waits for its own last load.
template <class IsBefore>
void search_together(std::size_t rows, const std::uint32_t* starts, const std::uint32_t* ends,
                     std::uint32_t* found, IsBefore is_before) {
  per_row<std::uint32_t> places;
  per_row<std::uint32_t> counts;
  std::uint32_t longest = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    places[i] = starts[i];
    counts[i] = ends[i] - starts[i];
    longest = std::max(longest, counts[i]);
  }
  for (; longest > 1; longest -= longest / 2) {
    for (std::size_t i = 0; i < rows; ++i) {
      const std::uint32_t half = counts[i] / 2;
      places[i] += half & -static_cast<std::uint32_t>(is_before(i, places[i] + half));
      counts[i] -= half;
    }
  }
  for (std::size_t i = 0; i < rows; ++i) found[i] = places[i] + (counts[i] & is_before(i, places[i]));
}

}  // namespace

std::unique_ptr<range_index> range_index::make(query_context& query, const physical::join& plan,
                                               std::span<const sql_type> probe_types) {
  auto made = std::make_unique<range_index>(query, probe_types);
  for (const scalar& condition : plan.conditions) {
    if (condition.kind != scalar_kind::comparison || condition.compared_by == comparator::not_equal ||
        condition.operands[0].type.held_as() == layout::bytes) {
      continue;
    }
    const bool starts_with_build = sides_of(condition.operands[0], probe_types.size()) == build_side;
    const scalar& of_build = condition.operands[starts_with_build ? 0 : 1];
    const scalar& of_probe = condition.operands[starts_with_build ? 1 : 0];
    if (sides_of(of_build, probe_types.size()) != build_side ||
        sides_of(of_probe, probe_types.size()) != probe_side)
      continue;
    const bool is_less = is_one_of(condition.compared_by, comparator::less, comparator::less_or_equal);
    std::optional<bound>& found = is_less == starts_with_build ? made->first_ : made->last_;
    if (!found) found.emplace(functions::evaluator({&of_probe, 1}), functions::evaluator({&of_build, 1}));
  }
  return made->first_ || made->last_ ? std::move(made) : nullptr;
}

bool range_index::cover(const join_table& table) {
  constexpr std::uint32_t longest_plain_list = 16;
  if (std::exchange(table_version_, table.version()) == table.version()) return covers_;
  const auto starts = table.starts();
  covers_ = std::ranges::adjacent_find(starts, [](auto start, auto end) {
              return end - start > longest_plain_list;
            }) != starts.end();
  if (!covers_) return false;
  memory_.force(table.rows() * (sizeof(std::uint32_t) + 2 * sizeof(std::int64_t)));
  covers_ = (!first_ || measure(table, *first_, limits::max())) &&
            (!last_ || measure(table, *last_, limits::min()));
  if (covers_) sort_lists(table);
  return covers_;
}

bool range_index::measure(const join_table& table, bound& wanted, std::int64_t if_null) {
  wanted.limits.resize(table.rows());
  chunk rows;
  for (std::size_t first = 0; first < table.rows(); first += chunk_rows) {
    query_.check_cancelled();
    rows.reset(std::min(chunk_rows, table.rows() - first));
    for (const sql_type& type : probe_types_) rows.add(vectors::null_column(type.held_as()));
    for (const auto& each : table.block().columns) rows.add(from_row(each.view(), first));
    if (!compute_ranks(wanted.of_build, rows, if_null, &wanted.limits[first])) return false;
  }
  return true;
}

void range_index::sort_lists(const join_table& table) {
  listed_rows_.assign(table.listed_rows().begin(), table.listed_rows().end());
  if (listed_rows_.empty()) {
    listed_rows_.resize(table.rows());
    std::iota(listed_rows_.begin(), listed_rows_.end(), 0);
  }
  const auto starts = table.starts();
  const std::int64_t* order = (first_ ? first_ : last_)->limits.data();
  for (std::size_t list = 0; list + 1 < starts.size(); ++list) {
    std::sort(listed_rows_.begin() + starts[list], listed_rows_.begin() + starts[list + 1],
              [order](std::uint32_t left, std::uint32_t right) { return order[left] < order[right]; });
  }
  for (std::optional<bound>* each : {&first_, &last_}) {
    if (!*each) continue;
    std::vector<std::int64_t> by_place(table.rows());
    look_up((*each)->limits.data(), listed_rows_.data(), by_place.size(), by_place.data());
    for (std::size_t list = 0; list + 1 < starts.size(); ++list) {
      for (std::size_t place = starts[list] + 1; place < starts[list + 1]; ++place) {
        by_place[place] = std::max(by_place[place], by_place[place - 1]);
      }
    }
    (*each)->limits = std::move(by_place);
  }
}

void range_index::narrow(chunk& probe, vectors::row_list rows, std::uint32_t* starts, std::uint32_t* ends) {
  per_row<std::int64_t> ranks;
  per_row<std::int64_t> wanted;
  if (first_ && compute_ranks(first_->of_probe, probe, limits::min(), ranks.data())) {
    look_up(ranks.data(), rows.data(), rows.size(), wanted.data());
    search_together(rows.size(), starts, ends, ends,
                    [&, firsts = first_->limits.data()](std::size_t i, std::uint32_t place) {
                      return firsts[place] <= wanted[i];
                    });
  }
  if (last_ && compute_ranks(last_->of_probe, probe, limits::max(), ranks.data())) {
    look_up(ranks.data(), rows.data(), rows.size(), wanted.data());
    search_together(rows.size(), starts, ends, starts,
                    [&, lasts = last_->limits.data()](std::size_t i, std::uint32_t place) {
                      return lasts[place] < wanted[i];
                    });
  }
}

}  // namespace sixty::exec
