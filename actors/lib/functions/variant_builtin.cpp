// What SQL_VARIANT_PROPERTY tells of a value and its base type.
#include "actors/lib/functions/builtin.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

/// What SQL Server would store: two bytes, the type's parameters, and the value.
int128 total_bytes(const invocation& call) {
  const sql_type& type = call.types[0];
  value length{.null = false};
  find_builtin("DATALENGTH")->compute({call.given.first(1), call.types.first(1), call.result, length});
  int parameters = type.has_fraction_parameter() ? 1 : 0;
  if (type.id == type_id::decimal || type.is_binary()) parameters = 2;
  if (type.is_text()) parameters = 6;
  return 2 + parameters + length.exact;
}

void give_property(const invocation& call) {
  const sql_type& type = call.types[0];
  const std::string_view wanted = call.text(1);
  if (same_word(wanted, "BaseType")) return call.give(name_of(type.id));
  if (same_word(wanted, "Collation") && type.is_text()) return call.give(name_of(type.rules));
  if (same_word(wanted, "MaxLength")) return call.give(int128{type.declared_size()});
  if (same_word(wanted, "Precision")) return call.give(int128{precision_of(type)});
  if (same_word(wanted, "Scale")) return call.give(int128{type.scale});
  if (same_word(wanted, "TotalBytes")) return call.give(total_bytes(call));
  call.give_null();
}

}  // namespace

builtin variant_property_builtin() {
  return {"variant_property", "AT", always(type_id::int_), give_property};
}

}  // namespace sixty::functions
