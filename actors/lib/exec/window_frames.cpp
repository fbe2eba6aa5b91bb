#include <cmath>

#include "actors/lib/exec/frame_folder.hpp"
#include "actors/lib/exec/window_calls.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/vectors/ordered_bits.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::array_in;
using vectors::chunk;
using vectors::column;
using enum aggregate_function;

constexpr std::int64_t no_row = sorted_rows::no_row;

/// Reads the values that a call adds up. For a `distinct` one, the repeats are NULL.
class argument_reader {
 public:
  explicit argument_reader(const physical::call& plan)
      : position_(plan.arguments[plan.distinct ? 0 : plan.arguments.size() - 1]) {
    if (plan.distinct) numbers_ = plan.arguments.back();
  }

  std::size_t position() const { return position_; }

  /// Flat, and with `nulls` set.
  column read(chunk& rows) {
    column values = rows.flat(position_);
    if (values.nulls != nullptr && !numbers_) return values;
    const std::size_t count = rows.rows();
    auto* nulls = array_in<std::uint8_t>(nulls_, count);
    std::fill_n(nulls, count, 0);
    if (numbers_) {
      const auto* numbers = as_bigints(rows, *numbers_, widened_).as<std::int64_t>();
      for (std::size_t i = 0; i < count; ++i) {
        nulls[i] = (numbers[i] != 1 ? 1 : 0) | (values.nulls != nullptr ? values.nulls[i] : 0);
      }
    }
    values.nulls = nulls;
    return values;
  }

  /// Calls `visit` with each row's place and value, and whether that is not NULL.
  template <class T, class Visitor>
  void for_each(chunk& rows, Visitor visit) {
    column values = read(rows);
    const std::size_t count = rows.rows();
    if constexpr (std::is_same_v<T, double>) {
      if (values.held == layout::f32) {
        values.values = std::copy_n(values.as<float>(), count, array_in<double>(widened_, count)) - count;
      }
    } else if constexpr (!std::is_same_v<T, std::string_view>) {
      values = with_layout(values, count, sizeof(T) == sizeof(int128) ? layout::i128 : layout::i64, widened_);
    }
    for (std::size_t i = 0; i < count; ++i) visit(i, values.as<T>()[i], values.nulls[i] == 0);
  }

 private:
  std::size_t position_;
  std::optional<std::size_t> numbers_;
  byte_buffer nulls_;
  byte_buffer widened_;
};

/// A subclass says what each row's state is, and what the frames' totals come to.
template <class State, class Add = std::plus<>>
class folding_call : public window_call {
 public:
  folding_call(const physical::call& plan, sorted_rows& all, Add add = {})
      : plan_(plan),
        all_(all),
        argument_(plan),
        folder_(
            all, [this](chunk& rows, std::int64_t first, State* states) { lift(rows, first, states); }, add) {
  }

  column compute(window_place& here) final {
    return finish(folder_.fold(here.frames(plan_.rows), here.count()), here);
  }

 protected:
  virtual void lift(chunk& rows, std::int64_t first, State* states) = 0;
  virtual column finish(std::span<const State> totals, window_place& here) = 0;

  /// NULL where a frame has fewer values than `least`.
  template <class T, class ValueOf>
  column results(std::span<const State> totals, layout held, std::int64_t least, ValueOf value_of) {
    T* __restrict values = array_in<T>(results_.values, totals.size());
    auto* __restrict nulls = array_in<std::uint8_t>(results_.nulls, totals.size());
    for (std::size_t i = 0; i < totals.size(); ++i) {
      values[i] = value_of(totals[i]);
      nulls[i] = totals[i].count < least ? 1 : 0;
    }
    return {.held = held,
            .values = values,
            .nulls = std::memchr(nulls, 1, totals.size()) != nullptr ? nulls : nullptr};
  }

  const physical::call& plan() const { return plan_; }
  sorted_rows& all() { return all_; }
  argument_reader& argument() { return argument_; }

 private:
  const physical::call& plan_;
  sorted_rows& all_;
  argument_reader argument_;
  frame_folder<State, Add> folder_;
  vectors::column_buffer results_;
};

template <class T>
struct tally {
  T total = 0;
  std::int64_t count = 0;

  friend tally operator+(tally left, tally right) {
    return {left.total + right.total, left.count + right.count};
  }
};

class count_rows_call final : public window_call {
 public:
  count_rows_call(const physical::call& plan, const sorted_rows& all) : plan_(plan), most_(all.size()) {}

  column compute(window_place& here) override {
    const auto [begin, end] = here.frames(plan_.rows);
    auto* counts = array_in<std::int64_t>(counts_, here.count());
    std::transform(end, end + here.count(), begin, counts, std::minus());
    return {.held = layout::i64, .values = counts, .range = {{0, most_}}};
  }

 private:
  const physical::call& plan_;
  std::int64_t most_;
  byte_buffer counts_;
};

class count_call : public folding_call<tally<std::int64_t>> {
 public:
  using folding_call::folding_call;

 private:
  void lift(chunk& rows, std::int64_t /*first*/, tally<std::int64_t>* states) override {
    const std::uint8_t* nulls = argument().read(rows).nulls;
    for (std::size_t i = 0; i < rows.rows(); ++i) states[i].count = 1 - nulls[i];
  }

  column finish(std::span<const tally<std::int64_t>> totals, window_place& /*here*/) override {
    column counts =
        results<std::int64_t>(totals, layout::i64, 0, [](const auto& each) { return each.count; });
    counts.range = {0, all().size()};
    return counts;
  }
};

/// NULLs sort first, so a partition's values are its last rows.
class percentile_call final : public count_call {
 public:
  using count_call::count_call;

 private:
  column finish(std::span<const tally<std::int64_t>> totals, window_place& here) override {
    const bool is_from_top = plan().parameter.real < 0;
    const double share = std::abs(plan().parameter.real);
    const bool interpolates = plan().function == quantile_cont;
    const std::int64_t* ends = here.partitions().end;
    const std::size_t count = totals.size();
    for (auto& each : rows_) each.assign(count, no_row);
    auto* weights = array_in<double>(weights_, count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t values = totals[i].count;
      const double exact =
          interpolates ? share * static_cast<double>(values - 1) : share * static_cast<double>(values);
      auto place = static_cast<std::int64_t>(exact);
      weights[i] = exact - static_cast<double>(place);
      if (values == 0) continue;
      // The first value whose cumulative share is enough. The product may have been rounded either way.
      if (!interpolates && place > 0 && static_cast<double>(place) / static_cast<double>(values) >= share)
        --place;
      const auto row_of = [&](std::int64_t from_edge) {
        from_edge = std::min(from_edge, values - 1);
        return is_from_top ? ends[i] - 1 - from_edge : ends[i] - values + from_edge;
      };
      rows_[0][i] = row_of(place);
      rows_[1][i] = row_of(place + 1);
    }
    const column nearer = all().fetch(argument().position(), rows_[0], fetched_[0]);
    if (!interpolates || nearer.is_constant) return nearer;
    const column farther = all().fetch(argument().position(), rows_[1], fetched_[1]);
    for (std::size_t i = 0; i < count; ++i) {
      weights[i] = std::lerp(nearer.as<double>()[i], farther.as<double>()[i], weights[i]);
    }
    return {.held = layout::f64, .values = weights, .nulls = nearer.nulls};
  }

  std::array<std::vector<std::int64_t>, 2> rows_;
  std::array<sorted_rows::fetched, 2> fetched_;
  byte_buffer weights_;
};

/// No sum of the rows can leave `range`.
class narrow_sum_call final : public folding_call<tally<std::int64_t>> {
 public:
  narrow_sum_call(const physical::call& plan, sorted_rows& all, vectors::value_range range)
      : folding_call(plan, all), range_(range) {}

 private:
  void lift(chunk& rows, std::int64_t /*first*/, tally<std::int64_t>* states) override {
    argument().for_each<std::int64_t>(rows, [=](std::size_t i, std::int64_t number, bool is_present) {
      states[i] = {number * static_cast<int>(is_present), static_cast<int>(is_present)};
    });
  }

  column finish(std::span<const tally<std::int64_t>> totals, window_place& /*here*/) override {
    column sums = results<std::int64_t>(totals, layout::i64, 1, [](const auto& each) { return each.total; });
    sums.range = range_;
    return sums;
  }

  vectors::value_range range_;
};

/// The true total is `total` and `wraps` times 2^128.
struct wide_tally {
  int128 total = 0;
  std::int64_t wraps = 0;
  std::int64_t count = 0;

  friend wide_tally operator+(wide_tally left, const wide_tally& right) {
    if (__builtin_add_overflow(left.total, right.total, &left.total)) left.wraps += right.total < 0 ? -1 : 1;
    return {left.total, left.wraps + right.wraps, left.count + right.count};
  }
};

class wide_sum_call final : public folding_call<wide_tally> {
 public:
  wide_sum_call(const physical::call& plan, sorted_rows& all, const sql_type& result)
      : folding_call(plan, all), result_(result) {}

 private:
  void lift(chunk& rows, std::int64_t /*first*/, wide_tally* states) override {
    argument().for_each<int128>(rows, [=](std::size_t i, int128 number, bool is_present) {
      states[i] = {is_present ? number : 0, 0, static_cast<int>(is_present)};
    });
  }

  column finish(std::span<const wide_tally> totals, window_place& /*here*/) override {
    const column sums =
        results<int128>(totals, layout::i128, 1, [&, range = values::range_of(result_)](const auto& each) {
          if (each.wraps != 0 || !range.holds(each.total)) values::fail_overflow(result_);
          return each.total;
        });
    return with_layout(sums, totals.size(), result_.held_as(), narrowed_);
  }

  const sql_type& result_;
  byte_buffer narrowed_;
};

double finite(double number) {
  if (!std::isfinite(number)) values::fail_overflow(sql_type::of(type_id::float_));
  return number;
}

class real_sum_call final : public folding_call<tally<double>> {
 public:
  using folding_call::folding_call;

 private:
  void lift(chunk& rows, std::int64_t /*first*/, tally<double>* states) override {
    argument().for_each<double>(rows, [=](std::size_t i, double number, bool is_present) {
      states[i] = {is_present ? number : 0, static_cast<int>(is_present)};
    });
  }

  column finish(std::span<const tally<double>> totals, window_place& /*here*/) override {
    return results<double>(totals, layout::f64, 1, [](const auto& each) { return finite(each.total); });
  }
};

struct parity {
  std::int64_t bits = 0;
  std::int64_t count = 0;

  friend parity operator+(parity left, parity right) {
    return {left.bits ^ right.bits, left.count + right.count};
  }
};

class xor_call final : public folding_call<parity> {
 public:
  using folding_call::folding_call;

 private:
  void lift(chunk& rows, std::int64_t /*first*/, parity* states) override {
    argument().for_each<std::int64_t>(rows, [=](std::size_t i, std::int64_t number, bool is_present) {
      states[i] = {is_present ? number : 0, static_cast<int>(is_present)};
    });
  }

  column finish(std::span<const parity> totals, window_place& /*here*/) override {
    return results<std::int32_t>(totals, layout::i32, 1,
                                 [](const parity& each) { return static_cast<std::int32_t>(each.bits); });
  }
};

struct moments {
  std::int64_t count = 0;
  double mean = 0;
  /// Of the distances from the mean.
  double squares = 0;

  friend moments operator+(const moments& left, const moments& right) {
    if (left.count == 0 || right.count == 0) return left.count == 0 ? right : left;
    const double gap = right.mean - left.mean;
    const double share = static_cast<double>(right.count) / static_cast<double>(left.count + right.count);
    return {left.count + right.count, left.mean + gap * share,
            left.squares + right.squares + gap * share * gap * static_cast<double>(left.count)};
  }
};

class spread_call final : public folding_call<moments> {
 public:
  using folding_call::folding_call;

 private:
  void lift(chunk& rows, std::int64_t /*first*/, moments* states) override {
    argument().for_each<double>(rows, [=](std::size_t i, double number, bool is_present) {
      states[i] = {static_cast<int>(is_present), is_present ? number : 0};
    });
  }

  column finish(std::span<const moments> totals, window_place& /*here*/) override {
    const std::int64_t lost = is_one_of(plan().function, var_samp, stddev_samp) ? 1 : 0;
    const bool is_deviation = is_one_of(plan().function, stddev_samp, stddev_pop);
    return results<double>(totals, layout::f64, lost + 1, [=](const moments& each) {
      const double variance =
          finite(each.squares / static_cast<double>(std::max<std::int64_t>(each.count - lost, 1)));
      return is_deviation ? std::sqrt(variance) : variance;
    });
  }
};

/// The row with the lowest key.
template <class Key>
struct best {
  Key key = ~Key{0};
  std::int64_t row = no_row;

  friend best operator+(const best& left, const best& right) {
    return right.key < left.key || left.row == no_row ? right : left;
  }
};

/// The keys are only prefixes, so where they agree the texts themselves decide.
struct best_text {
  sorted_rows* all;
  std::size_t position;
  int wanted_sign;

  best<std::uint64_t> operator()(const best<std::uint64_t>& left, const best<std::uint64_t>& right) const {
    if (left.key != right.key || left.row == no_row || right.row == no_row) return left + right;
    return all->compare(position, right.row, left.row) * wanted_sign > 0 ? right : left;
  }
};

/// `min` and `max`, and the first or last value that is not NULL.
template <class Key, class Add = std::plus<>>
class best_row_call final : public folding_call<best<Key>, Add> {
 public:
  using folding_call<best<Key>, Add>::folding_call;

 private:
  void lift(chunk& rows, std::int64_t first, best<Key>* states) override {
    const aggregate_function function = this->plan().function;
    const Key flip = is_one_of(function, max, aggregate_function::last_value) ? ~Key{0} : 0;
    const auto set = [=](std::size_t i, Key key, bool is_present) {
      states[i] = is_present ? best<Key>{key ^ flip, first + static_cast<std::int64_t>(i)} : best<Key>();
    };
    argument_reader& keys = this->argument();
    if (!is_one_of(function, min, max)) {
      const std::uint8_t* nulls = keys.read(rows).nulls;
      for (std::size_t i = 0; i < rows.rows(); ++i) set(i, first + i, nulls[i] == 0);
    } else if constexpr (std::is_same_v<Add, best_text>) {
      keys.for_each<std::string_view>(
          rows, [=](auto i, auto text, bool is_present) { set(i, vectors::text_prefix(text), is_present); });
    } else if (vectors::holds_integers(this->all().layout_of(keys.position()))) {
      constexpr Key sign_bit = Key{1} << (8 * sizeof(Key) - 1);
      keys.for_each<Key>(rows,
                         [=](auto i, Key number, bool is_present) { set(i, number ^ sign_bit, is_present); });
    } else {
      keys.for_each<double>(rows, [=](auto i, auto number, bool is_present) {
        set(i, vectors::ordered_bits(number), is_present);
      });
    }
  }

  column finish(std::span<const best<Key>> totals, window_place& /*here*/) override {
    rows_.resize(totals.size());
    for (std::size_t i = 0; i < totals.size(); ++i) rows_[i] = totals[i].row;
    return this->all().fetch(this->plan().arguments[0], rows_, fetched_);
  }

  std::vector<std::int64_t> rows_;
  sorted_rows::fetched fetched_;
};

call_ptr make_sum_call(const physical::call& plan, const sql_type& result, sorted_rows& all) {
  if (result.is_float()) return std::make_unique<real_sum_call>(plan, all);
  if (const auto range = all.range_of(plan.arguments[0])) {
    const int128 least = int128{std::min<std::int64_t>(range->least, 0)} * all.size();
    const int128 greatest = int128{std::max<std::int64_t>(range->greatest, 0)} * all.size();
    const vectors::value_range sums{static_cast<std::int64_t>(least), static_cast<std::int64_t>(greatest)};
    const auto allowed = values::range_of(result);
    if (sums.least == least && sums.greatest == greatest && allowed.holds(least) && allowed.holds(greatest)) {
      return std::make_unique<narrow_sum_call>(plan, all, sums);
    }
  }
  return std::make_unique<wide_sum_call>(plan, all, result);
}

call_ptr make_best_row_call(const physical::call& plan, sorted_rows& all) {
  const std::size_t key = plan.arguments.back();
  if (is_one_of(plan.function, min, max) && all.layout_of(key) == layout::bytes) {
    const best_text add{&all, key, plan.function == max ? 1 : -1};
    return std::make_unique<best_row_call<std::uint64_t, best_text>>(plan, all, add);
  }
  if (all.layout_of(key) == layout::i128 && !all.range_of(key))
    return std::make_unique<best_row_call<uint128>>(plan, all);
  return std::make_unique<best_row_call<std::uint64_t>>(plan, all);
}

}  // namespace

call_ptr make_frame_call(const physical::call& plan, const sql_type& result, sorted_rows& all) {
  switch (plan.function) {
    case count_rows: return std::make_unique<count_rows_call>(plan, all);
    case count: return std::make_unique<count_call>(plan, all);
    case sum: return make_sum_call(plan, result, all);
    case bit_xor: return std::make_unique<xor_call>(plan, all);
    case var_samp:
    case var_pop:
    case stddev_samp:
    case stddev_pop: return std::make_unique<spread_call>(plan, all);
    case string_agg: return make_list_call(plan, result, all);
    case quantile_cont:
    case quantile_disc: return std::make_unique<percentile_call>(plan, all);
    default: return make_best_row_call(plan, all);
  }
}

}  // namespace sixty::exec
