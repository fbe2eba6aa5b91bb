#include "actors/lib/values/stored_constants.hpp"

#include "actors/lib/values/from_text.hpp"
#include "actors/lib/values/variant.hpp"
#include "messages/base/error.hpp"

namespace sixty::values {

value value_spelt(const std::string& text, const sql_type& type) {
  if (type.is_variant())
    return make_variant(value::of_bytes(std::string(text)), sql_type::sized(type_id::nvarchar, 4000));
  value read;
  if (read_field(text, type, {.decimals = decimal_mark::point}, read) != text_fault::none) {
    fail(errc::internal, "A stored constant is not a valid {}.", type.name());
  }
  return read;
}

value initial_value(const column_definition& column) {
  return column.initial ? value_spelt(*column.initial, column.type) : value();
}

}  // namespace sixty::values
