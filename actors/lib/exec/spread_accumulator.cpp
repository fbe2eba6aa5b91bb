// Variances and standard deviations. They keep each group's mean and the squares of the distances from it,
// since plain sums of squares would cancel.

#include <cmath>

#include "actors/lib/exec/group_totals.hpp"
#include "actors/lib/values/convert.hpp"

namespace sixty::exec {
namespace {

using vectors::column;

struct moments {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void merge(const moments& other) {
    const double distance = other.mean - mean;
    const double earlier = std::exchange(count, count + other.count);
    const double step = distance * other.count / count;
    mean += step;
    squares += other.squares + step * earlier * distance;
  }
};

class spread final : public accumulator {
 public:
  explicit spread(const call_site& site) : site_(site) {}

  void clear() override { groups_.clear(); }

  void add(vectors::chunk& input, const grouping& rows) override {
    groups_.resize(rows.groups);
    if (site_.call.arguments.size() > 1) return add_groups(input, rows);
    const column given =
        as_doubles(input.flat(site_.call.arguments[0]), rows.rows, site_.argument_type(0), converted_);
    per_row<double> values;
    per_row<std::uint32_t> ids;
    std::size_t count = 0;
    for (std::size_t row = 0; row < rows.rows; ++row) {
      values[count] = given.as<double>()[row];
      ids[count] = rows.ids[row];
      count += given.nulls == nullptr || given.nulls[row] == 0;
    }
    if (rows.groups <= few_groups && count >= 4 * few_groups)
      return add_to_few(values.data(), {ids.data(), count, rows.groups});
    for (std::size_t i = 0; i < count; ++i) groups_[ids[i]].merge({1, values[i], 0});
  }

  void finish(std::size_t groups) override { groups_.resize(groups); }

  column show(std::size_t first, std::size_t count) override {
    const bool is_of_sample =
        is_one_of(site_.call.function, aggregate_function::var_samp, aggregate_function::stddev_samp);
    const bool is_root =
        is_one_of(site_.call.function, aggregate_function::stddev_samp, aggregate_function::stddev_pop);
    auto* results = vectors::array_in<double>(shown_.values, count);
    auto* nulls = vectors::array_in<std::uint8_t>(shown_.nulls, count);
    for (std::size_t i = 0; i < count; ++i) {
      const moments& group = groups_[first + i];
      const double divisor = is_of_sample ? group.count - 1 : group.count;
      nulls[i] = divisor <= 0;
      const double variance = divisor <= 0 ? 0 : group.squares / divisor;
      if (!std::isfinite(variance)) values::fail_overflow(site_.result);
      results[i] = is_root ? std::sqrt(variance) : variance;
    }
    return {.held = layout::f64, .values = results, .nulls = nulls};
  }

  std::size_t memory() const override { return memory_of(groups_); }

 private:
  void add_groups(vectors::chunk& input, const grouping& rows) {
    std::array<byte_buffer, 3> buffers;
    const auto read = [&](std::size_t i) {
      return as_doubles(input.flat(site_.call.arguments[i]), rows.rows, site_.argument_type(i),
                        buffers.at(i));
    };
    const column variances = read(0);
    const auto* counts = read(1).as<double>();
    const auto* sums = read(2).as<double>();
    for (std::size_t row = 0; row < rows.rows; ++row) {
      if (variances.nulls != nullptr && variances.nulls[row] != 0) continue;
      groups_[rows.ids[row]].merge(
          {counts[row], sums[row] / counts[row], variances.as<double>()[row] * counts[row]});
    }
  }

  /// Takes the chunk's own moments in two passes, so that no row waits for a division.
  void add_to_few(double* values, const grouping& rows) {
    // Measuring from one of a group's own values keeps the spread of equal values at exactly 0.
    std::array<double, few_groups> origins{};
    std::array<double, few_groups> counts{};
    std::array<double, few_groups> means{};
    std::array<double, few_groups> squares{};
    for (std::size_t row = 0; row < rows.rows; ++row) origins[rows.ids[row]] = values[row];
    for (std::size_t row = 0; row < rows.rows; ++row) values[row] -= origins[rows.ids[row]];
    add_by_group(counts.data(), rows, [](std::size_t) { return 1.0; });
    add_by_group(means.data(), rows, [=](std::size_t row) { return values[row]; });
    for (std::size_t group = 0; group < rows.groups; ++group) means[group] /= std::max(counts[group], 1.0);
    for (std::size_t row = 0; row < rows.rows; ++row) values[row] -= means[rows.ids[row]];
    add_by_group(squares.data(), rows, [=](std::size_t row) { return values[row] * values[row]; });
    for (std::size_t group = 0; group < rows.groups; ++group) {
      if (counts[group] == 0) continue;
      const moments added{counts[group], origins[group] + means[group], squares[group]};
      if (groups_[group].count == 0) {
        groups_[group] = added;
      } else {
        groups_[group].merge(added);
      }
    }
  }

  call_site site_;
  std::vector<moments> groups_;
  byte_buffer converted_;
  vectors::column_buffer shown_;
};

}  // namespace

accumulator_ptr make_spread(const call_site& site) { return std::make_unique<spread>(site); }

}  // namespace sixty::exec
