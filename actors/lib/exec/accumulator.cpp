#include "actors/lib/exec/accumulator.hpp"

#include "actors/lib/exec/group_totals.hpp"

namespace sixty::exec {

accumulator_ptr make_accumulator(const call_site& site, shared_row_counts& row_counts) {
  using enum aggregate_function;
  const aggregate_function function = site.call.function;
  if (function == min || function == max) return make_extreme(site);
  if (site.call.distinct && function != count_rows) return make_distinct(site);
  switch (function) {
    case count_rows:
    case count: return make_count(site, row_counts);
    case sum: return make_sum(site);
    case bit_xor: return make_bit_xor(site);
    case sketch:
    case merge_sketches: return make_sketches(site);
    case var_samp:
    case var_pop:
    case stddev_samp:
    case stddev_pop: return make_spread(site);
    case string_agg: return make_text_list(site);
    default: fail(errc::internal, "A window function was planned as an aggregate.");
  }
}

vectors::column result_of_each_row(const call_site& site, vectors::chunk& input,
                                   vectors::column_buffer& into) {
  const aggregate_function function = site.call.function;
  const std::size_t rows = input.rows();
  if (function == aggregate_function::count_rows || function == aggregate_function::count) {
    const auto* nulls =
        function == aggregate_function::count ? nulls_of(input, site.call.arguments[0]) : nullptr;
    auto* counts = vectors::array_in<std::uint8_t>(into.values, rows);
    counts[0] = 1;
    for (std::size_t row = 0; nulls != nullptr && row < rows; ++row) counts[row] = nulls[row] ^ 1;
    return {.held = layout::u8,
            .is_constant = nulls == nullptr,
            .values = counts,
            .range = vectors::value_range{0, 1}};
  }
  if (function == aggregate_function::sum && site.result.is_float()) {
    return as_doubles(input.flat(site.call.arguments[0]), rows, site.argument_type(0), into.values);
  }
  return input[site.call.arguments[0]];
}

}  // namespace sixty::exec
