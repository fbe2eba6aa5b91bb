#pragma once

#include <array>
#include <span>

#include "actors/lib/sql/ir/placement.hpp"

// What a join would cost, in about nanoseconds of one core. It is quick enough to ask for thousands of
// orders.
namespace sixty::sql::placer {

/// For a side of an equality that does not hash as any column does.
inline constexpr column_id no_key = -1;
/// The columns that an equality's two sides hash as, the left input's first.
using key_pair = std::array<column_id, 2>;

/// The first few of the columns that rows are hashed on.
struct hash_key {
  std::array<column_id, 4> columns{};
  std::size_t count = 0;

  void add(column_id id) {
    if (count < columns.size()) columns[count++] = id;
  }
};

struct join_side {
  double rows = 1;
  double width = 1;
  placement::kind where = placement::kind::scattered;
  hash_key hashed_on;
};

struct costed_join {
  join_side result;
  double cost = 0;
};

/// `matches` are the rows that it gives before conditions other than `keys` are tested. With one node, no
/// rows move.
costed_join cost_of_join(op::join_kind kind, const join_side& left, const join_side& right,
                         std::span<const key_pair> keys, double matches, std::uint32_t nodes);

}  // namespace sixty::sql::placer
