#pragma once

#include <memory>
#include <vector>

#include "actors/lib/vectors/column.hpp"

namespace sixty::exec {

/// The integer keys of a join's build, for dropping rows early that can have no partner: a bitmap where the
/// keys are dense, and otherwise a Bloom filter. Any number of threads may test it.
class key_filter {
 public:
  virtual ~key_filter() = default;

  /// Its least is above its greatest if there are no keys.
  virtual vectors::value_range range() const = 0;
  /// The rows of a flat column of integers that are not NULL and may be among the keys. `found` has room for
  /// `rows` and slack.
  virtual vectors::row_list select(const vectors::column& keys, std::size_t rows,
                                   std::uint32_t* found) const = 0;
};

/// Of a flat column of integers of any length. Null if some do not fit 64 bits.
std::shared_ptr<const key_filter> make_key_filter(const vectors::column& keys, std::size_t rows);

/// By their numbers in the plan. One is null until its join has been built, or if it would not be worth
/// testing.
using key_filters = std::vector<std::shared_ptr<const key_filter>>;

}  // namespace sixty::exec
