#include "actors/lib/sql/binder/date_casts.hpp"

#include "actors/lib/functions/language.hpp"

namespace sixty::sql::binder {
namespace {

sql_type unbounded(const sql_type& text) {
  return sql_type::sized(text.is_national() ? type_id::nvarchar : type_id::varchar, sql_type::max_length,
                         text.rules);
}

scalar translated(scalar text, const char* how, std::size_t language) {
  const sql_type type = unbounded(text.type);
  return make_call(operation::builtin, type, list_of(std::move(text), make_integer(language)), how);
}

}  // namespace

scalar make_spelt_cast(operation how, const sql_type& result, std::vector<scalar> operands,
                       date_spelling dates) {
  const bool is_english = functions::language_at(dates.language).is_english();
  if (result.is_temporal() && operands[0].type.is_text()) {
    if (!is_english) operands[0] = translated(std::move(operands[0]), "to_english", dates.language);
    if (dates.order != date_order::mdy && (operands.size() == 1 || operands[1] == make_integer(0))) {
      operands.resize(1);
      operands.push_back(make_integer(values::style_of(dates.order)));
    }
  } else if (result.is_text() && operands[0].type.is_temporal() && !is_english) {
    scalar english = make_call(how, unbounded(result), std::move(operands));
    operands = list_of(translated(std::move(english), "translate_short_month", dates.language));
  }
  return make_call(how, result, std::move(operands));
}

}  // namespace sixty::sql::binder
