#include "actors/lib/functions/builtin.hpp"

#include <algorithm>
#include <utility>

#include "actors/lib/functions/bit_builtins.hpp"
#include "actors/lib/functions/collation_facts.hpp"
#include "actors/lib/functions/language.hpp"
#include "actors/lib/functions/message_text.hpp"
#include "actors/lib/functions/parse_builtins.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/cut_text.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {

void check_text_size(int128 bytes) {
  if (bytes > max_value_size) {
    fail(errc::overflow, "A text would be longer than the limit of {}.", readable_size(max_value_size));
  }
}

void invocation::give(std::string_view bytes) const {
  if (result.is_max()) check_text_size(bytes.size());
  out.bytes = bytes;
  if (result.is_max() || std::cmp_less_equal(bytes.size(), result.length)) return;
  if (result.is_text()) {
    values::cut_text(out.bytes, result.length);
  } else {
    out.bytes.resize(result.length);
  }
}

void invocation::give(int128 units) const { values::set_exact(units, result, out); }
void invocation::give_real(double number) const { values::set_float(number, result, out); }

const std::vector<builtin>& builtins() {
  static const auto all = [] {
    std::vector<builtin> gathered{format_builtin(), time_zone_builtin()};
    for (const auto& family :
         {math_builtins(), text_builtins(), date_builtins(), digest_builtins(), json_builtins(),
          table_builtins(), bit_builtins(), parse_builtins(), language_builtins(), aggregate_builtins(),
          unicode_builtins(),
          std::vector{variant_property_builtin(), collation_property_builtin(), format_message_builtin()}}) {
      gathered.insert(gathered.end(), family.begin(), family.end());
    }
    std::ranges::sort(gathered, {}, &builtin::name);
    return gathered;
  }();
  return all;
}

const builtin* find_builtin(std::string_view name) {
  const auto found = std::ranges::lower_bound(builtins(), name, {}, &builtin::name);
  return found != builtins().end() && found->name == name ? &*found : nullptr;
}

result_rule always(type_id id, std::int32_t length) {
  return [=](auto /*arguments*/) {
    return sql_type::of(id).has_length() ? sql_type::sized(id, length) : sql_type::of(id);
  };
}

sql_type first_argument_type(std::span<const argument_facts> arguments) { return arguments[0].type; }

result_rule position_in(std::size_t argument) {
  return [=](auto arguments) {
    return arguments[argument].type.is_max() ? sql_type::of(type_id::bigint) : sql_type::of(type_id::int_);
  };
}

}  // namespace sixty::functions
