#include "actors/lib/exec/window.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>

#include "actors/lib/exec/window_calls.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;

/// Calls that can be worked out from one sort of the rows.
struct pass {
  physical::positions partition;
  std::vector<merge_key> order;
  std::optional<rank_limit> limit;
  std::vector<physical::call> calls;
  /// Those of its input's columns, and then those of its results.
  std::vector<sql_type> types;
  /// Those that it gives, counted as `types` are.
  physical::positions columns;
};

/// Grouping each frame anew is faster than two more sorts only while the frames are short.
bool needs_twins(const physical::call& call) {
  constexpr std::int64_t longest_regrouped = 8;
  const auto& [counts_rows, start, end] = call.rows;
  return call.function == aggregate_function::count && call.distinct && start &&
         (!counts_rows || !end || int128{*end} - *start >= longest_regrouped);
}

call_ptr make_call(const physical::call& plan, std::span<const sql_type> types, const sql_type& result,
                   sorted_rows& all) {
  using enum aggregate_function;
  if (needs_twins(plan)) return make_distinct_count_call(plan, all);
  if (plan.distinct && plan.rows.start)
    return make_sliding_distinct_call(plan, types[plan.arguments[0]], result, all);
  if (is_one_of(plan.function, row_number, rank, dense_rank, ntile, percent_rank, cume_dist)) {
    return make_ranking_call(plan);
  }
  const bool is_edge = is_one_of(plan.function, first_value, last_value) && !plan.ignores_nulls;
  if (is_edge || is_one_of(plan.function, lag, lead)) return make_offset_call(plan, all);
  return make_frame_call(plan, result, all);
}

std::vector<merge_key> keys_of(const pass& plan) {
  std::vector<merge_key> keys;
  keys.reserve(plan.partition.size() + plan.order.size());
  for (const std::uint32_t position : plan.partition) keys.push_back({position});
  keys.insert(keys.end(), plan.order.begin(), plan.order.end());
  return keys;
}

class sorting_window final : public row_source {
 public:
  sorting_window(query_context& query, pass plan, source_ptr input)
      : plan_(std::move(plan)),
        width_(plan_.types.size() - plan_.calls.size()),
        input_(std::move(input)),
        all_(query, std::span(plan_.types).first(width_), keys_of(plan_), plan_.partition.size(),
             plan_.limit),
        here_(all_) {}

  void open() override {
    close();
    is_loaded_ = false;
  }

  chunk* next() override {
    if (!std::exchange(is_loaded_, true)) load();
    if (!here_.advance()) {
      close();
      return nullptr;
    }
    given_.reset(here_.count());
    for (const std::size_t position : plan_.columns) {
      if (position < width_) {
        given_.add_from(here_.rows(), position);
      } else {
        given_.add(calls_[position - width_]->compute(here_));
      }
    }
    return &given_;
  }

 private:
  void load() {
    all_.load(*input_);
    for (std::size_t i = 0; i < plan_.calls.size() && all_.size() > 0; ++i) {
      calls_.push_back(make_call(plan_.calls[i], plan_.types, plan_.types[width_ + i], all_));
    }
  }

  void close() {
    calls_.clear();
    here_.restart();
    all_.clear();
  }

  pass plan_;
  std::size_t width_;
  source_ptr input_;
  sorted_rows all_;
  window_place here_;
  bool is_loaded_ = false;
  std::vector<call_ptr> calls_;
  chunk given_;
};

/// Numbers rows as they come, and holds none.
class numbering_window final : public row_source {
 public:
  numbering_window(const physical::window& plan, source_ptr input) : plan_(plan), input_(std::move(input)) {}

  void open() override {
    numbered_ = 0;
    input_->open();
  }

  chunk* next() override {
    chunk* rows = plan_.highest_rank && numbered_ >= *plan_.highest_rank ? nullptr : input_->next();
    if (rows == nullptr) return nullptr;
    auto* numbers = vectors::array_in<std::int64_t>(numbers_, rows->rows());
    std::iota(numbers, numbers + rows->rows(), numbered_ + 1);
    numbered_ += static_cast<std::int64_t>(rows->rows());
    given_.reset(rows->rows());
    for (const std::size_t position : plan_.columns) given_.add_from(*rows, position);
    for (std::size_t i = 0; i < plan_.calls.size(); ++i) {
      given_.add({.held = layout::i64, .values = numbers, .range = {{numbers[0], numbered_}}});
    }
    return &given_;
  }

 private:
  const physical::window& plan_;
  source_ptr input_;
  std::int64_t numbered_ = 0;
  byte_buffer numbers_;
  chunk given_;
};

/// What a call needs of the rows' order.
struct need {
  enum kind : std::uint8_t {
    sorted_argument,
    first_of_each_value,
    twins_by_rows,
    twins_by_peers,
    window_order
  };

  kind what = window_order;
  std::uint32_t argument = 0;

  auto operator<=>(const need&) const = default;
};

need need_of(const physical::call& call) {
  using enum aggregate_function;
  if (is_one_of(call.function, quantile_cont, quantile_disc))
    return {need::sorted_argument, call.arguments[0]};
  if (needs_twins(call))
    return {call.rows.counts_rows ? need::twins_by_rows : need::twins_by_peers, call.arguments[0]};
  if (call.distinct && !call.rows.start && !is_one_of(call.function, min, max))
    return {need::first_of_each_value, call.arguments[0]};
  return {};
}

/// Stacks passes, each of which hands on all its input's columns and its results.
class pass_planner {
 public:
  pass_planner(const physical::window& plan, std::span<const sql_type> types, std::span<const sql_type> input)
      : plan_(plan), results_(types.last(plan.calls.size())), types_(input.begin(), input.end()) {}

  std::vector<pass> plan() && {
    physical::positions given = plan_.columns;
    given.resize(given.size() + plan_.calls.size());
    for (const auto& [needed, calls] : calls_by_need()) {
      const auto numbers = static_cast<std::uint32_t>(types_.size());
      if (needed.what == need::first_of_each_value) {
        start(plan_.order).partition.push_back(needed.argument);
        add({.function = aggregate_function::row_number}, sql_type::of(type_id::bigint));
      }
      if (is_one_of(needed.what, need::twins_by_rows, need::twins_by_peers))
        find_twins(needed.argument, numbers);
      // A frame of rows has to meet peers in the order in which they were numbered.
      start(needed.what == need::sorted_argument ? std::vector{merge_key{needed.argument}}
            : needed.what == need::twins_by_rows ? std::vector{merge_key{numbers}}
                                                 : plan_.order);
      for (const std::size_t index : calls) {
        given[plan_.columns.size() + index] =
            add(fitted(plan_.calls[index], needed, numbers), results_[index]);
      }
    }
    if (passes_.empty()) start({});
    passes_.back().columns = given;
    if (plan_.highest_rank) {
      passes_.back().limit = {plan_.calls[0].function,
                              static_cast<std::uint64_t>(std::max<std::int64_t>(*plan_.highest_rank, 0))};
    }
    return std::move(passes_);
  }

 private:
  std::map<need, std::vector<std::size_t>> calls_by_need() const {
    std::map<need, std::vector<std::size_t>> calls;
    for (std::size_t i = 0; i < plan_.calls.size(); ++i) calls[need_of(plan_.calls[i])].push_back(i);
    // A total of the whole partition can share a percentile's sort.
    const auto plain = calls.find(need());
    const auto takes_any_order = [&](std::size_t i) {
      return plan_.calls[i].function < aggregate_function::string_agg && !plan_.calls[i].rows.counts_rows;
    };
    if (plain != calls.end() && calls.begin()->first.what == need::sorted_argument && plan_.order.empty() &&
        std::ranges::all_of(plain->second, takes_any_order)) {
      std::ranges::copy(plain->second, std::back_inserter(calls.begin()->second));
      calls.erase(plain);
    }
    return calls;
  }

  physical::call fitted(physical::call call, need needed, std::uint32_t numbers) const {
    const bool is_whole = needed.what == need::sorted_argument ||
                          (plan_.order.empty() && !call.rows.counts_rows && !call.rows.start);
    if (is_whole) call.rows = {.end = std::nullopt};
    call.distinct &= !is_one_of(call.function, aggregate_function::min, aggregate_function::max);
    if (needed.what == need::first_of_each_value) call.arguments.push_back(numbers);
    if (needs_twins(call)) call.arguments.insert(call.arguments.end(), {numbers + 1, numbers + 2});
    return call;
  }

  /// Adds each row's number, and then those of the rows before and after it that have the same value.
  void find_twins(std::uint32_t argument, std::uint32_t numbers) {
    const sql_type bigint = sql_type::of(type_id::bigint);
    start(plan_.order);
    add({.function = aggregate_function::row_number}, bigint);
    start({{numbers}}).partition.push_back(argument);
    add({.function = aggregate_function::lag, .arguments = {numbers}}, bigint);
    add({.function = aggregate_function::lead, .arguments = {numbers}}, bigint);
  }

  pass& start(std::vector<merge_key> order) {
    physical::positions all(types_.size());
    std::iota(all.begin(), all.end(), 0);
    return passes_.emplace_back(pass{
        .partition = plan_.partition, .order = std::move(order), .types = types_, .columns = std::move(all)});
  }

  /// Returns the position of its result.
  std::uint32_t add(physical::call call, const sql_type& result) {
    pass& last = passes_.back();
    last.calls.push_back(std::move(call));
    last.types.push_back(result);
    types_.push_back(result);
    return last.columns.emplace_back(types_.size() - 1);
  }

  const physical::window& plan_;
  std::span<const sql_type> results_;
  std::vector<sql_type> types_;
  std::vector<pass> passes_;
};

}  // namespace

source_ptr make_window(query_context& query, const physical::window& plan, std::span<const sql_type> types,
                       typed_source input) {
  const auto is_row_number = [](const physical::call& call) {
    return call.function == aggregate_function::row_number;
  };
  if (plan.partition.empty() && plan.order.empty() && std::ranges::all_of(plan.calls, is_row_number)) {
    return std::make_unique<numbering_window>(plan, std::move(input.rows));
  }
  source_ptr rows = std::move(input.rows);
  for (pass& each : pass_planner(plan, types, input.types).plan()) {
    rows = std::make_unique<sorting_window>(query, std::move(each), std::move(rows));
  }
  return rows;
}

}  // namespace sixty::exec
