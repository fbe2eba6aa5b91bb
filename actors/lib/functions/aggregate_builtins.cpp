// What T-SQL does around aggregates and window functions, and the operators do not.

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/values/cardinality_sketch.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

void checked_offset(const invocation& call) {
  if (call.integer(0) < 0) {
    fail(errc::negative_offset, "The offset of LAG or LEAD cannot be negative.");
  }
  call.give(call.given[0].exact);
}

void checked_tiles(const invocation& call) {
  if (call.integer(0) < 1) fail(errc::bad_tile_count, "NTILE takes a whole number, 1 or more.");
  call.give(call.given[0].exact);
}

void checked_list(const invocation& call) {
  if (text_prefix(call.text(0), call.result.length).size() < call.text(0).size()) {
    fail(errc::list_too_long,
         "STRING_AGG's result is over 8000 bytes. Cast its first argument to varchar(max) or nvarchar(max).");
  }
  call.give(call.text(0));
}

}  // namespace

std::vector<builtin> aggregate_builtins() {
  return {{"checked_list", "T", first_argument_type, checked_list},
          {"checked_offset", "L", first_argument_type, checked_offset},
          {"checked_tiles", "L", first_argument_type, checked_tiles},
          {"sketch_count", "B", always(type_id::bigint), [](const invocation& call) {
             call.give(int128{values::cardinality_sketch::count_in(call.text(0))});
           }}};
}

}  // namespace sixty::functions
