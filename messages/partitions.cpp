#include "messages/partitions.hpp"

#include <algorithm>

namespace sixty {

value_order::value_order(const sql_type& type) : held_(type.held_as()) {
  if (needs_comparison_key(type)) {
    make_key_ = make_kernel({operation::comparison_key, "", {type}, comparison_key_type(type)});
  }
}

value value_order::key_of(const value& given) const {
  if (!make_key_) {
    return held_ == layout::f32 || held_ == layout::f64 ? value::of_real(given.real)
                                                        : value::of_exact(given.exact);
  }
  value key = value::of_exact(0);
  make_key_({&given, 1}, key);
  return key;
}

partition_finder::partition_finder(const partitioning& rule, const sql_type& type)
    : order_(type), is_right_(rule.is_right) {
  for (const auto& boundary : rule.boundaries) {
    boundaries_.push_back(order_.key_of(value_spelt(boundary, type)));
  }
}

std::uint32_t partition_finder::of_key(const value& key) const {
  const auto above = is_right_ ? std::ranges::upper_bound(boundaries_, key, value_order::is_less)
                               : std::ranges::lower_bound(boundaries_, key, value_order::is_less);
  return static_cast<std::uint32_t>(above - boundaries_.begin()) + 1;
}

}  // namespace sixty
