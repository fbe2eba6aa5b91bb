// Counts, sums and BIT_XOR.

#include <limits>

#include "actors/lib/exec/group_totals.hpp"
#include "actors/lib/exec/integer_sums.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/decimal.hpp"

namespace sixty::exec {
namespace {

using vectors::array_in;
using vectors::chunk;
using vectors::column;

/// A group's rows less its NULLs, so that columns without NULLs cost nothing.
class counter final : public accumulator {
 public:
  counter(const call_site& site, shared_row_counts& row_counts) : keeps_row_counts_(row_counts == nullptr) {
    if (site.call.function == aggregate_function::count) argument_ = site.call.arguments[0];
    if (keeps_row_counts_) row_counts = std::make_shared<std::vector<std::int64_t>>();
    rows_ = row_counts;
  }

  void clear() override {
    rows_->clear();
    nulls_.clear();
  }

  void add(chunk& input, const grouping& rows) override {
    if (keeps_row_counts_) {
      rows_->resize(rows.groups);
      integer_sums::add(rows_->data(), {.is_constant = true}, rows);
    }
    if (const std::uint8_t* nulls = argument_ ? nulls_of(input, *argument_) : nullptr) {
      nulls_.resize(rows.groups);
      integer_sums::add(nulls_.data(), {.held = layout::u8, .values = nulls}, rows);
    }
  }

  void finish(std::size_t groups) override {
    rows_->resize(groups);
    if (!nulls_.empty()) nulls_.resize(groups);
  }

  column show(std::size_t first, std::size_t count) override {
    auto* counts = array_in<std::int64_t>(wide_, count);
    std::copy_n(rows_->data() + first, count, counts);
    for (std::size_t i = 0; !nulls_.empty() && i < count; ++i) counts[i] -= nulls_[first + i];
    return narrowed({.held = layout::i64, .values = counts}, count, shown_);
  }

  std::size_t memory() const override {
    return (keeps_row_counts_ ? memory_of(*rows_) : 0) + memory_of(nulls_);
  }

 private:
  std::optional<std::uint32_t> argument_;
  bool keeps_row_counts_;
  shared_row_counts rows_;
  std::vector<std::int64_t> nulls_;
  byte_buffer wide_;
  byte_buffer shown_;
};

/// A total that starts at 0, to which a NULL adds nothing, and that is NULL until a value comes.
template <class Total>
class totals : public accumulator {
 public:
  explicit totals(const call_site& site) : site_(site) {}

  void clear() override {
    totals_.clear();
    empty_.clear();
  }

  void add(chunk& input, const grouping& rows) final {
    const column given = input.flat(site_.call.arguments[0]);
    empty_.add(given.nulls, rows);
    totals_.resize(rows.groups);
    add_values(with_zeros_for_nulls(given, rows.rows, filled_), rows);
  }

  void finish(std::size_t groups) override {
    totals_.resize(groups);
    empty_.finish(groups);
  }

  column show(std::size_t first, std::size_t count) override {
    return {.held = std::is_floating_point_v<Total> ? layout::f64 : layout::i64,
            .values = copy_of(totals_, first, count, shown_.values),
            .nulls = empty_.show(first, count, shown_.nulls)};
  }

  std::size_t memory() const override { return memory_of(totals_) + empty_.memory(); }

 protected:
  virtual void add_values(const column& numbers, const grouping& rows) = 0;

  call_site site_;
  std::vector<Total> totals_;
  byte_buffer converted_;

 private:
  empty_groups empty_;
  byte_buffer filled_;
  vectors::column_buffer shown_;
};

class float_sum final : public totals<double> {
  using totals::totals;

  void add_values(const column& numbers, const grouping& rows) override {
    const auto* values = as_doubles(numbers, rows.rows, site_.argument_type(0), converted_).as<double>();
    add_by_group(totals_.data(), rows, [=](std::size_t row) { return values[row]; });
  }
};

class xor_of_bits final : public totals<std::int64_t> {
  using totals::totals;

  void add_values(const column& numbers, const grouping& rows) override {
    const auto* values = with_layout(numbers, rows.rows, layout::i64, converted_).as<std::int64_t>();
    for (std::size_t row = 0; row < rows.rows; ++row) totals_[rows.ids[row]] ^= values[row];
  }
};

/// Adds in 64 bits without a check, and carries to 128 before the values' ranges could make that overflow.
class exact_sum final : public totals<std::int64_t> {
 public:
  using totals::totals;

  void clear() override {
    totals::clear();
    carried_.clear();
    bound_ = 0;
  }

  void finish(std::size_t groups) override {
    totals::finish(groups);
    if (!carried_.empty()) carry();
  }

  column show(std::size_t first, std::size_t count) override {
    column sums = totals::show(first, count);
    if (!carried_.empty())
      sums = {.held = layout::i128, .values = copy_of(carried_, first, count, wide_), .nulls = sums.nulls};
    sums = narrowed(sums, count, converted_);
    const values::exact_range allowed = values::range_of(site_.result);
    const bool fits = sums.range ? allowed.holds(sums.range->least) && allowed.holds(sums.range->greatest)
                                 : std::all_of(sums.as<int128>(), sums.as<int128>() + count,
                                               [&](int128 sum) { return allowed.holds(sum); });
    if (!fits) values::fail_overflow(site_.result);
    return sums;
  }

  std::size_t memory() const override { return totals::memory() + memory_of(carried_); }

 private:
  static constexpr uint128 most = std::numeric_limits<std::int64_t>::max();

  static uint128 magnitude(std::optional<vectors::value_range> range) {
    return range ? std::max(-int128{range->least}, int128{range->greatest}) : most + 1;
  }

  void add_values(const column& numbers, const grouping& rows) override {
    // Carrying visits every group, so there have to be some rows for each between one carry and the next.
    const std::size_t rows_between_carries = std::max(rows.rows, 4 * rows.groups);
    uint128 largest = magnitude(range_of(numbers));
    if (largest * rows_between_carries > most) largest = magnitude(measure_range(numbers, rows.rows));
    if (largest * rows_between_carries > most) return add_wide(numbers, rows);
    if (bound_ + largest * rows.rows > most) carry();
    bound_ += largest * rows.rows;
    integer_sums::add(totals_.data(), numbers, rows);
  }

  void add_wide(const column& numbers, const grouping& rows) {
    carried_.resize(rows.groups);
    const auto* values = with_layout(numbers, rows.rows, layout::i128, converted_).as<int128>();
    for (std::size_t row = 0; row < rows.rows; ++row) add_checked(carried_[rows.ids[row]], values[row]);
  }

  void carry() {
    carried_.resize(totals_.size());
    for (std::size_t group = 0; group < totals_.size(); ++group)
      add_checked(carried_[group], std::exchange(totals_[group], 0));
    bound_ = 0;
  }

  void add_checked(int128& total, int128 more) const {
    if (__builtin_add_overflow(total, more, &total)) values::fail_overflow(site_.result);
  }

  std::vector<int128> carried_;
  /// No 64-bit total is further from 0.
  uint128 bound_ = 0;
  byte_buffer wide_;
};

}  // namespace

accumulator_ptr make_count(const call_site& site, shared_row_counts& row_counts) {
  return std::make_unique<counter>(site, row_counts);
}

accumulator_ptr make_sum(const call_site& site) {
  if (site.result.is_float()) return std::make_unique<float_sum>(site);
  return std::make_unique<exact_sum>(site);
}

accumulator_ptr make_bit_xor(const call_site& site) { return std::make_unique<xor_of_bits>(site); }

}  // namespace sixty::exec
