#include "actors/lib/sql/binder/tree_limits.hpp"

#include "messages/base/error.hpp"

namespace sixty::sql::binder {
namespace {

// Well below those of make_relation, since the planner makes several nodes of one subquery.
constexpr std::uint32_t max_height = 600;
constexpr std::size_t max_size = 200'000;

}  // namespace

relation_ptr within_limits(relation_ptr rows) {
  if (rows->height > max_height || rows->size > max_size) {
    fail(errc::nesting_too_deep,
         "The query is too large, with its views and common tables written out. Break it into smaller ones.");
  }
  return rows;
}

}  // namespace sixty::sql::binder
