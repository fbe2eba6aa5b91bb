#include <algorithm>
#include <chrono>

#include "actors/lib/functions/expression_graph.hpp"
#include "actors/lib/functions/number_kernels.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::functions {
namespace {

/// One in so many chunks is timed, and the conditions are then put in order again.
constexpr std::size_t chunks_between_timings = 16;

struct condition {
  graph_node* node = nullptr;
  /// Set if it bounds a column, whose range may then decide it.
  std::optional<bounded_operand> bounded;
  /// In the units of a node's.
  double cost = 0;
  double rows_tested = 2;
  double rows_passed = 1;

  /// What it costs to drop a row.
  double rank() const { return (cost + 0.5) / (1.001 - rows_passed / rows_tested); }

  void note_time(std::chrono::nanoseconds taken, std::size_t rows) {
    // One timing may have been interrupted, or have filled a table.
    cost = std::clamp(10.0 * static_cast<double>(taken.count()) / static_cast<double>(rows), cost / 4,
                      cost * 1.5 + 0.5);
  }

  std::optional<bool> verdict(const vectors::chunk& rows) const {
    if (!bounded) return std::nullopt;
    const column& outline = rows.outline(bounded->tested->column);
    const auto known = bounded->test.verdict(bounds_of(outline));
    const bool may_be_null = (outline.coded != nullptr ? outline.coded->entries : outline).nulls != nullptr;
    return known == true && may_be_null ? std::nullopt : known;
  }
};

std::optional<bounded_operand> as_column_test(const scalar& tested) {
  const auto bounded = as_range_test(tested);
  return bounded && bounded->tested->is_column() ? bounded : std::nullopt;
}

void add_parts(const scalar& whole, std::vector<const scalar*>& parts) {
  if (whole.kind != scalar_kind::conjunction) return parts.push_back(&whole);
  for (const scalar& part : whole.operands) add_parts(part, parts);
}

}  // namespace

struct row_filter::state {
  explicit state(memory_gate gate) : graph(std::move(gate)) {}

  expression_graph graph;
  /// Those that cannot fail come first, in any order. So which rows reach the others never depends on timing.
  std::vector<condition> conditions;
  std::size_t movable = 0;
  std::size_t chunks = 0;
  /// It is halved whenever the texts of so many rows prove too large, and doubled for each new chunk.
  std::size_t rows_at_once = vectors::chunk_rows;
  byte_buffer mask;
  byte_buffer places;
  vectors::column_buffer kept;
  vectors::column_buffer kept_before;
  vectors::column_buffer truth;
  std::vector<std::uint32_t> of_pieces;

  void add(std::span<const scalar> given) {
    std::vector<const scalar*> parts;
    for (const scalar& each : given) add_parts(each, parts);
    // For each column, a condition that bounds it and has no partner yet.
    std::unordered_map<std::uint32_t, std::size_t> unpaired;
    for (const scalar* part : parts) {
      if (const auto bounded = as_column_test(*part); bounded && !bounded->test.is_inverted) {
        const auto [partner, is_first] = unpaired.emplace(bounded->tested->column, conditions.size());
        if (!is_first) {
          graph_node*& node = conditions[partner->second].node;
          node = &graph.add_owned({scalar_kind::conjunction, part->type, {*node->expression, *part}});
          unpaired.erase(partner);
          continue;
        }
      }
      conditions.push_back({&graph.add(*part)});
    }
    for (condition& each : conditions) {
      each.bounded = as_column_test(*each.node->expression);
      each.cost = each.node->cost;
    }
    const auto fixed =
        std::ranges::stable_partition(conditions, [](const condition& each) { return !each.node->can_fail; });
    movable = conditions.size() - fixed.size();
    reorder();
  }

  void reorder() {
    std::ranges::stable_sort(std::span(conditions).first(movable), {}, &condition::rank);
    for (condition& each : conditions) {
      each.rows_tested = each.rows_tested / 2 + 1;
      each.rows_passed = each.rows_passed / 2 + 0.5;
    }
  }

  /// The places in the whole chunk of the rows of a mask.
  vectors::row_list places_of(const mask_byte* passed, const frame& rows) {
    std::swap(kept, kept_before);
    auto* found =
        vectors::array_in<std::uint32_t>(rows.parent != nullptr ? places : kept.values, rows.rows());
    const vectors::row_list own = vectors::rows_where(passed, rows.rows(), found);
    if (rows.parent == nullptr) return own;
    return {vectors::gather({.values = rows.picked.data()}, own, kept).as<std::uint32_t>(), own.size()};
  }

  vectors::row_list select(frame& whole, frame* rows, bool is_timed) {
    std::size_t live = rows->rows();
    mask_byte* passed = copy_mask(uniform_mask(true), live, mask);
    for (condition& each : conditions) {
      const auto known = each.verdict(*whole.columns);
      if (known == false) return vectors::first_rows(0);
      if (known) continue;
      if (live < rows->rows() && (each.node->can_fail || is_worth_narrowing(each.cost, rows->rows(), live))) {
        rows = &graph.narrow(whole, places_of(passed, *rows));
        passed = copy_mask(uniform_mask(true), live, mask);
      }
      const auto began =
          is_timed ? std::chrono::steady_clock::now() : std::chrono::steady_clock::time_point();
      keep_where(passed, as_truth(graph.evaluate(*each.node, *rows), rows->rows(), truth), true,
                 rows->rows());
      graph.forget_results();
      // The time of a few rows is mostly that of starting.
      if (is_timed && rows->rows() >= 64)
        each.note_time(std::chrono::steady_clock::now() - began, rows->rows());
      each.rows_tested += static_cast<double>(live);
      live = count_set(passed, rows->rows());
      each.rows_passed += static_cast<double>(live);
      if (live == 0) return vectors::first_rows(0);
    }
    if (live < rows->rows()) return places_of(passed, *rows);
    return rows->parent != nullptr ? rows->picked : vectors::first_rows(live);
  }

  vectors::row_list select(vectors::chunk& rows) {
    ++chunks;
    const bool is_timed = conditions.size() > 1 && (chunks <= 4 || chunks % chunks_between_timings == 0);
    frame& whole = graph.start(rows);
    if (rows.rows() <= rows_at_once) {
      const vectors::row_list selected = select(whole, &whole, is_timed);
      if (is_timed) reorder();
      return selected;
    }
    of_pieces.clear();
    of_pieces.reserve(rows.rows() + byte_buffer::slack);
    for (std::size_t first = 0; first < rows.rows(); first += rows_at_once) {
      const auto piece = vectors::first_rows(std::min(rows.rows(), first + rows_at_once)).subspan(first);
      const vectors::row_list selected = select(whole, &graph.narrow(whole, piece), false);
      of_pieces.insert(of_pieces.end(), selected.begin(), selected.end());
    }
    return of_pieces;
  }
};

row_filter::row_filter(std::span<const scalar> conditions, memory_gate gate)
    : state_(std::make_unique<state>(std::move(gate))) {
  state_->add(conditions);
}
row_filter::row_filter(row_filter&& other) noexcept = default;
row_filter::~row_filter() = default;

vectors::row_list row_filter::select(vectors::chunk& rows) {
  if (rows.rows() == 0) return vectors::first_rows(0);
  state_->rows_at_once = std::min(2 * state_->rows_at_once, vectors::chunk_rows);
  while (true) {
    try {
      return state_->select(rows);
    } catch (const chunk_too_large&) {
      state_->rows_at_once = (std::min(state_->rows_at_once, rows.rows()) + 1) / 2;
    }
  }
}

}  // namespace sixty::functions
