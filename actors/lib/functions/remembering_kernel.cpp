#include "actors/lib/functions/remembering_kernel.hpp"

#include <limits>

#include "actors/lib/functions/operations.hpp"
#include "actors/lib/values/calendar.hpp"

namespace sixty::functions {
namespace {

using values::ticks_per_day;

/// Each key has one slot, by its low bits, so days that are near each other never collide.
template <class Result>
class remembered_results {
 public:
  remembered_results(const scalar& call, std::size_t variable, time_of_day time)
      : compute_(make_kernel(signature_of(call))),
        variable_(variable),
        is_in_ticks_(holds_ticks(call.operands[variable].type)),
        adds_time_(is_in_ticks_ && time == time_of_day::added_to_result) {
    for (const scalar& each : call.operands) arguments_.push_back(each.constant);
  }

  void operator()(column_work& work) {
    make_room(work.rows());
    auto* const results = work.results<Result>();
    if (is_in_ticks_) {
      const auto* const ticks = work.flat<std::int64_t>(variable_);
      look_up(work, results, [=](std::size_t row) {
        return static_cast<std::int32_t>(static_cast<std::uint64_t>(ticks[row]) / ticks_per_day);
      });
      if constexpr (std::is_same_v<Result, std::int64_t>) {
        for (std::size_t row = 0; adds_time_ && row < work.rows(); ++row)
          results[row] += ticks[row] % ticks_per_day;
      }
    } else {
      look_up(work, results,
              [keys = work.flat<std::int32_t>(variable_)](std::size_t row) { return keys[row]; });
    }
    if (!is_text && !adds_time_ && range_.least <= range_.greatest) work.set_range(range_);
  }

 private:
  static constexpr bool is_text = std::is_same_v<Result, std::string_view>;
  static constexpr std::size_t most_slots = 32 * 1024;
  static constexpr std::size_t most_text = 512 * kibibyte;

  struct slot {
    std::int32_t key;
    Result result;
  };

  void make_room(std::size_t rows) {
    // More misses than slots show that some keys share one.
    const bool grows = slots_.empty() || (misses_ > slots_.size() && slots_.size() < most_slots);
    if (!grows && texts_.memory() <= most_text) return;
    const std::size_t least = 2 * std::bit_ceil(rows);
    slots_.resize(std::min(std::max(least, grows ? 4 * slots_.size() : slots_.size()), most_slots));
    // A slot starts with a key that is not one of its own.
    for (std::size_t i = 0; i < slots_.size(); ++i) slots_[i].key = static_cast<std::int32_t>(i ^ 1);
    texts_.clear();
    misses_ = 0;
  }

  template <class Key>
  void look_up(column_work& work, Result* results, Key key_of) {
    slot* const slots = slots_.data();
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t row = 0, rows = work.rows(); row < rows; ++row) {
      const std::int32_t key = key_of(row);
      slot& own = slots[key & mask];
      results[row] = own.key == key ? own.result : miss(work, row, key, own);
    }
  }

  [[gnu::noinline]] Result miss(column_work& work, std::size_t row, std::int32_t key, slot& own) {
    out_.null = work.is_null(row);
    if (!out_.null) {
      arguments_[variable_] = value::of_exact(key * (is_in_ticks_ ? ticks_per_day : 1));
      compute_(arguments_, out_);
      if (out_.null) work.set_null(row);
    }
    if constexpr (is_text) {
      if (out_.null) return work.keep("");
      if (texts_.memory() > most_text) return work.keep(out_.bytes);
      own = {key, texts_.keep_exactly(out_.bytes)};
    } else {
      if (out_.null) return 0;
      own = {key, static_cast<Result>(out_.exact)};
      range_ = {std::min<std::int64_t>(range_.least, own.result),
                std::max<std::int64_t>(range_.greatest, own.result)};
    }
    ++misses_;
    return own.result;
  }

  kernel compute_;
  std::size_t variable_;
  bool is_in_ticks_;
  bool adds_time_;
  std::vector<value> arguments_;
  value out_;
  std::vector<slot> slots_;
  std::size_t misses_ = 0;
  vectors::text_arena texts_;
  vectors::value_range range_{std::numeric_limits<std::int64_t>::max(),
                              std::numeric_limits<std::int64_t>::min()};
};

template <class Result>
quick_way way_with(const scalar& call, std::size_t variable, time_of_day time) {
  return [known = std::make_shared<remembered_results<Result>>(call, variable, time)](column_work& work) {
    (*known)(work);
  };
}

}  // namespace

quick_way remembering_way(const scalar& call, time_of_day time) {
  std::vector<std::size_t> variables;
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    if (constant_operand(call, i) == nullptr) variables.push_back(i);
  }
  if (variables.size() != 1) return {};
  const sql_type& type = call.operands[variables[0]].type;
  if (!type.fits_int() && type.id != type_id::date && !holds_ticks(type)) return {};
  switch (call.type.held_as()) {
    case layout::i32: return way_with<std::int32_t>(call, variables[0], time);
    case layout::i64: return way_with<std::int64_t>(call, variables[0], time);
    case layout::bytes: return way_with<std::string_view>(call, variables[0], time);
    default: return {};
  }
}

}  // namespace sixty::functions
