#include "actors/lib/text/shown_cells.hpp"

#include <charconv>

#include "actors/lib/values/to_text.hpp"
#include "actors/lib/values/variant.hpp"

namespace sixty::text {
namespace {

cell shown(const value& given, const sql_type& type) {
  if (given.null) return {};
  if (type.is_variant()) {
    const auto [base, held] = values::open_variant(given);
    return shown(held, base);
  }
  if (type.is_integer() || type.id == type_id::bit) return static_cast<std::int64_t>(given.exact);
  if (type.id == type_id::float_) return given.real + 0.0;
  std::string text = values::to_text(given, type);
  if (type.id != type_id::real) return text;
  double shortest = 0;  // A real's 0.1 is not a float's.
  std::from_chars(text.data(), text.data() + text.size(), shortest);
  return shortest + 0.0;
}

}  // namespace

cell cell_of(const column_view& column, std::size_t row, const sql_type& type) {
  value given;
  column.read(row, given);
  return shown(given, type);
}

}  // namespace sixty::text
