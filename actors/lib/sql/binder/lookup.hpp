#pragma once

#include "actors/lib/sql/binder/special_functions.hpp"

namespace sixty::sql::binder {

/// An expression that finds its value among constants, by a key that may differ from row to row.
class lookup {
 public:
  /// The key is these arguments. `kinds` has I for each whole number, and N for each name, which may be in
  /// brackets.
  lookup(const call_site& call, std::initializer_list<std::size_t> arguments, std::string_view kinds);

  /// False if the key's first part is a constant, and another, so that such entries need not be worked out.
  bool may_want(const std::string& first) const;
  /// `key` has the same parts, as text. The first entry for a key counts.
  void add(const std::vector<std::string>& key, scalar found);
  /// `if_missing` is a NULL of the values' type.
  scalar finish(const scalar& if_missing);

 private:
  scalar first_;
  scalar key_;
  std::vector<scalar> entries_;
};

}  // namespace sixty::sql::binder
