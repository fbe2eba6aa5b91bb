#include "actors/lib/functions/kernel_families.hpp"

namespace sixty::functions {
namespace {

quick_way first_way(const scalar& call, std::initializer_list<quick_way (*)(const scalar&)> families) {
  for (const auto family : families) {
    if (quick_way way = family(call)) return way;
  }
  return {};
}

}  // namespace

chosen_kernel choose_text_kernel(const scalar& expression) {
  if (is_one_of(expression.kind, scalar_kind::comparison, scalar_kind::in_list))
    return choose_key_comparison(expression);
  if (expression.kind != scalar_kind::call || expression.operands.empty()) return {};
  switch (expression.called) {
    case operation::comparison_key:
    case operation::total_order_key: return make_partial_kernel(expression, key_way(expression));
    case operation::like: return make_partial_kernel(expression, search_way(expression));
    case operation::concatenate: return choose_concatenation(expression);
    case operation::cast:
    case operation::try_cast:
    case operation::store: return make_partial_kernel(expression, text_way(expression));
    case operation::builtin:
      return make_partial_kernel(
          expression, first_way(expression, {text_way, search_way, json_way, unpacking_way, hash_way}));
    default: return {};
  }
}

chosen_kernel choose_conversion_kernel(const scalar& expression) {
  if (chosen_kernel chosen = choose_offset_kernel(expression); chosen.kernel) return chosen;
  if (expression.is_call(operation::cast) || expression.is_call(operation::try_cast)) {
    return make_partial_kernel(expression, cast_way(expression));
  }
  if (!expression.is_call(operation::builtin) || expression.operands.empty()) return {};
  return make_partial_kernel(expression,
                             first_way(expression, {date_way, from_parts_way, format_way, parse_way}));
}

}  // namespace sixty::functions
