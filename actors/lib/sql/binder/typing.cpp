#include "actors/lib/sql/binder/typing.hpp"

#include <algorithm>

#include "actors/lib/sql/binder/text_rules.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/variant.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;
using tsql::position;
constexpr int max_precision = sql_type::max_precision;

int whole_digits(const sql_type& type) { return type.precision - type.scale; }

/// Beside a decimal, an integer literal counts only the digits that it has.
sql_type as_decimal(const scalar& operand) {
  if (operand.notes.is_literal && operand.type.id == type_id::int_) {
    const int128 size = operand.constant.exact < 0 ? -operand.constant.exact : operand.constant.exact;
    return sql_type::decimal(static_cast<int>(values::to_string(values::decimal{size}).size()), 0);
  }
  return sql_type::decimal(operand.type.precision, operand.type.scale);
}

sql_type common_string_type(type_id id, const std::vector<scalar>& operands) {
  sql_type common = sql_type::sized(id, 1);
  bool any_max = false;
  for (const auto& operand : operands) {
    if (operand.notes.is_untyped) continue;
    any_max |= operand.type.is_max();
    common.length = std::max(common.length, operand.type.length);
    common.rules = operand.type.rules;
  }
  if (any_max || common.length > common.length_limit()) {
    common.length = sql_type::max_length;
    common.id = common.is_national() ? type_id::nvarchar
                : common.is_text()   ? type_id::varchar
                                     : type_id::varbinary;
  }
  return common;
}

sql_type common_type(const std::vector<scalar>& operands) {
  std::optional<type_id> highest;
  int whole = 0;
  int scale = 0;
  for (const auto& operand : operands) {
    if (operand.notes.is_untyped) continue;
    highest = std::max(highest.value_or(operand.type.id), operand.type.id);
    if (operand.type.is_exact()) whole = std::max(whole, whole_digits(as_decimal(operand)));
    scale = std::max<int>(scale, operand.type.scale);
  }
  sql_type common = sql_type::of(highest.value_or(type_id::int_));
  if (common.has_length()) return common_string_type(common.id, operands);
  if (common.id == type_id::decimal) {
    return sql_type::decimal(std::min(whole + scale, max_precision), std::min(scale, max_precision - whole));
  }
  if (common.has_fraction_parameter()) common.scale = std::min(scale, 7);
  return common;
}

void make_variants_if_families_differ(std::vector<scalar>& operands, const cast_site& site) {
  const auto is_variant = [](const scalar& each) { return each.notes.is_variant && !each.type.is_max(); };
  const auto first = std::ranges::find_if(operands, is_variant);
  if (first == operands.end()) return;
  const bool differ = std::ranges::any_of(operands, [&](const scalar& each) {
    return !each.notes.is_untyped && values::family_of(each.type) != values::family_of(first->type);
  });
  if (differ) *first = implicit_cast(*first, sql_type::of(type_id::sql_variant), site);
  // A flag that meets a bit leaves it one, since clients read that as a Boolean.
  const bool is_flag = first->is_constant() && first->type.is_integer() && first->constant.exact >= 0 &&
                       first->constant.exact <= 1;
  if (is_flag &&
      std::ranges::any_of(operands, [](const scalar& each) { return each.type.id == type_id::bit; })) {
    *first = implicit_cast(*first, sql_type::of(type_id::bit), site);
  }
}

/// Whether a constant is a value of `type` too.
bool fits(const scalar& operand, const sql_type& type) {
  if (!operand.is_constant() || !operand.type.is_exact() || !type.is_exact()) return false;
  const auto units = values::rescale({operand.constant.exact, operand.type.scale}, type.scale);
  return units && values::range_of(type).holds(*units) &&
         values::rescale({*units, type.scale}, operand.type.scale) == operand.constant.exact;
}

sql_type comparison_type(const std::vector<scalar>& operands) {
  // Where constants allow it, a column is compared as it is stored, so that row groups can be skipped by
  // their bounds.
  const auto varying = std::ranges::find_if_not(operands, &scalar::is_constant);
  if (varying != operands.end() && std::ranges::all_of(operands, [&](const scalar& operand) {
        return operand.type == varying->type || operand.notes.is_untyped || fits(operand, varying->type);
      })) {
    return varying->type;
  }
  sql_type common = common_type(operands);
  const auto any = [&](auto test) {
    return std::ranges::any_of(operands,
                               [&](const scalar& s) { return !s.notes.is_untyped && test(s.type); });
  };
  const bool mixes_dates =
      any([&](const sql_type& type) { return type.is_temporal() && type.id != common.id; });
  if (common.counts_days() && mixes_dates) return sql_type::of(type_id::datetime2);
  if (common.has_fraction_parameter() && mixes_dates) common.scale = 7;
  if (common.is_money() && any([](const sql_type& type) { return type.is_integer(); })) {
    return sql_type::decimal(23, 4);
  }
  return common;
}

sql_type decimal_result(operation name, const sql_type& left, const sql_type& right) {
  const int whole = std::max(whole_digits(left), whole_digits(right));
  int scale = std::max(left.scale, right.scale);
  if (name == operation::modulo) {
    return sql_type::decimal(std::min(whole_digits(left), whole_digits(right)) + scale, scale);
  }
  if (name == operation::add || name == operation::subtract) {
    return sql_type::decimal(std::min(whole + scale + 1, max_precision),
                             std::min(scale, max_precision - whole));
  }
  scale =
      name == operation::multiply ? left.scale + right.scale : std::max(6, left.scale + right.precision + 1);
  const int precision = name == operation::multiply ? left.precision + right.precision + 1
                                                    : whole_digits(left) + right.scale + scale;
  if (precision <= max_precision) return sql_type::decimal(precision, scale);
  return sql_type::decimal(max_precision, std::min(scale, std::max(max_precision - (precision - scale), 6)));
}

scalar make_concatenation(std::vector<scalar> operands, position where) {
  agree_on_collation(operands, where);
  sql_type result = common_type(operands);
  if (std::ranges::none_of(operands, &sql_type::is_max, &scalar::type)) {
    result.id = std::max(operands[0].type.id, operands[1].type.id);
    result.length = std::min(operands[0].type.length + operands[1].type.length, result.length_limit());
  }
  return make_call(operation::concatenate, result, std::move(operands));
}

[[noreturn]] void fail_operands(const sql_type& left, const sql_type& right, position where) {
  errc number = left.id == right.id ? errc::bad_operand : errc::incompatible_operands;
  if (values::conversion_between(left, right) == values::conversion::never &&
      left.is_temporal() != right.is_temporal()) {
    number = errc::type_clash;
  }
  std::string_view advice;
  if (left.is_temporal() || right.is_temporal())
    advice = " Cast both to datetime, or use DATEADD or DATEDIFF.";
  if (left.is_variant() || right.is_variant()) advice = " Cast the sql_variant to the type that it holds.";
  fail_at(where, number, "The types {} and {} are invalid for this operator.{}", name_of(left.id),
          name_of(right.id), advice);
}

bool has_operator(operation name, const sql_type& result, const std::vector<scalar>& operands) {
  if (is_one_of(name, operation::bit_and, operation::bit_or, operation::bit_xor)) return result.is_whole();
  if (result.counts_days()) {
    const auto is_newer = [](const scalar& each) {
      return each.type.is_temporal() && !each.type.counts_days();
    };
    return (name == operation::add || name == operation::subtract) &&
           std::ranges::none_of(operands, is_newer);
  }
  return result.is_number() && result.id != type_id::bit && !(result.is_float() && name == operation::modulo);
}

[[noreturn]] void fail_unknown_type(const tsql::identifier& name) {
  std::vector<std::string> known;
  for (int i = 0; i <= static_cast<int>(last_value(type_id{})); ++i) {
    known.emplace_back(name_of(static_cast<type_id>(i)));
  }
  std::string hint = suggestion(name.text, known);
  if (name.text == "text" || name.text == "ntext" || name.text == "xml") hint = " Use nvarchar(max).";
  if (name.text == "image") hint = " Use varbinary(max).";
  fail_at(name.where, errc::unknown_type, "Cannot find the data type '{}'.{}", name.text, hint);
}

void check_parameter(const tsql::type_name& written, std::int64_t given, std::int64_t least,
                     std::int64_t greatest) {
  if (given >= least && given <= greatest) return;
  fail_at(written.name.where, errc::bad_type_size,
          "{} is not a valid parameter for {} here. It goes from {} to {}.",
          given == tsql::type_name::max ? "max" : std::to_string(given), written.name.text, least, greatest);
}

}  // namespace

sql_type resolve_type(const tsql::type_name& written, std::int32_t default_length, collation rules) {
  const auto& [name, given] = written;
  if (name.text == "sysname" && given.empty()) return sql_type::sized(type_id::nvarchar, 128, rules);
  const auto id = find_type(name.text);
  if (!id) fail_unknown_type(name);
  sql_type type = sql_type::of(*id);
  const bool is_sized = type.has_length();
  const std::size_t most_parameters = *id == type_id::decimal ? 2
                                      : is_sized || *id == type_id::float_ || type.has_fraction_parameter()
                                          ? 1
                                          : 0;
  if (given.size() > most_parameters) {
    fail_at(name.where, errc::bad_type_size, "The type {} takes {}.", name.text,
            counted(most_parameters, "parameter"));
  }
  if (type.is_text()) type.rules = rules;
  if (is_sized) type.length = default_length;
  if (given.empty()) return type;

  if (is_sized) {
    if (given[0] != tsql::type_name::max || type.is_padded()) {
      check_parameter(written, given[0], 1, type.length_limit());
    }
    type.length = static_cast<std::int32_t>(given[0]);
  } else if (*id == type_id::decimal) {
    check_parameter(written, given[0], 1, max_precision);
    check_parameter(written, given.size() > 1 ? given[1] : 0, 0, given[0]);
    type = sql_type::decimal(static_cast<int>(given[0]), given.size() > 1 ? static_cast<int>(given[1]) : 0);
  } else if (*id == type_id::float_) {
    check_parameter(written, given[0], 1, 53);
    if (given[0] <= 24) type = sql_type::of(type_id::real);
  } else {
    check_parameter(written, given[0], 0, 7);
    type.scale = static_cast<std::uint8_t>(given[0]);
  }
  return type;
}

collation resolve_collation(const tsql::identifier& name) {
  const auto found = find_collation(name.text);
  if (!found) {
    fail_at(name.where, errc::unknown_collation,
            "sixty does not have the collation '{}'. It has the Latin1_General family, such as {}.",
            name.text, default_collation_name);
  }
  return *found;
}

scalar explicit_cast(scalar operand, const sql_type& type, operation how, const cast_site& site) {
  if (operand.notes.is_untyped) return make_constant({}, type);
  const values::conversion allowed = values::conversion_between(operand.type, type);
  if (allowed == values::conversion::never) {
    fail_at(site.where, errc::conversion_not_allowed, "Conversion from {} to {} is not allowed.",
            name_of(operand.type.id), name_of(type.id));
  }
  if (type.is_binary()) operand = as_its_bytes(std::move(operand));
  if (operand.type.is_binary() && is_utf8_text(type)) {
    operand =
        make_call(operation::builtin, sql_type::sized(type_id::varchar, sql_type::max_length, type.rules),
                  list_of(std::move(operand)), "same_bytes");
  }
  operand.notes.is_literal = operand.notes.is_never_null = operand.notes.is_variant = false;
  return operand.type == type ? std::move(operand)
                              : make_spelt_cast(how, type, list_of(std::move(operand)), site.dates);
}

scalar implicit_cast(scalar operand, const sql_type& type, const cast_site& site) {
  const values::conversion allowed = values::conversion_between(operand.type, type);
  if (!operand.notes.is_untyped && allowed == values::conversion::explicit_only) {
    fail_at(site.where, errc::conversion_not_implicit,
            "Implicit conversion from {} to {} is not allowed. Use CAST or CONVERT.",
            name_of(operand.type.id), name_of(type.id));
  }
  if (!operand.notes.is_untyped && allowed == values::conversion::never) {
    fail_at(site.where, errc::type_clash, "Operand type clash: {} is incompatible with {}.",
            name_of(operand.type.id), name_of(type.id));
  }
  return explicit_cast(std::move(operand), type, operation::cast, site);
}

scalar assignment_cast(scalar operand, const sql_type& type, const cast_site& site) {
  const bool may_be_cut =
      type.length > 0 && !operand.notes.is_untyped && !values::keeps_every_value(operand.type, type);
  if (!may_be_cut) return implicit_cast(std::move(operand), type, site);
  const sql_type unbounded = sql_type::sized(type.is_binary()     ? type_id::varbinary
                                             : type.is_national() ? type_id::nvarchar
                                                                  : type_id::varchar,
                                             sql_type::max_length, type.rules);
  return make_call(operation::store, type, list_of(implicit_cast(std::move(operand), unbounded, site)));
}

scalar as_text(scalar operand, collation rules, const cast_site& site) {
  if (operand.type.is_text()) return operand;
  if (operand.type.is_variant()) {
    return implicit_cast(std::move(operand), sql_type::sized(type_id::nvarchar, 4000, rules), site);
  }
  const sql_type text =
      sql_type::sized(type_id::varchar, operand.type.is_binary() ? operand.type.length : 41, rules);
  return implicit_cast(std::move(operand), text, site);
}

void agree_on_collation(std::vector<scalar>& operands, position where) {
  const scalar* strongest = nullptr;
  for (const auto& operand : operands) {
    if (operand.type.is_text() &&
        (strongest == nullptr || operand.notes.collated_by > strongest->notes.collated_by)) {
      strongest = &operand;
    }
  }
  for (auto& operand : operands) {
    if (!operand.type.is_text() || operand.type.rules == strongest->type.rules) continue;
    if (operand.notes.collated_by == strongest->notes.collated_by &&
        operand.notes.collated_by != collation_source::literal) {
      fail_at(where, errc::collation_conflict,
              "Cannot resolve the conflict between the collations {} and {}. Choose one with COLLATE.",
              name_of(strongest->type.rules), name_of(operand.type.rules));
    }
    operand.type.rules = strongest->type.rules;
  }
}

sql_type unify(std::vector<scalar>& operands, const cast_site& site) {
  make_variants_if_families_differ(operands, site);
  if (common_type(operands).is_text()) agree_on_collation(operands, site.where);
  const sql_type common = common_type(operands);
  for (auto& operand : operands) operand = implicit_cast(std::move(operand), common, site);
  return common;
}

void unify_for_comparison(std::vector<scalar>& operands, const cast_site& site) {
  make_variants_if_families_differ(operands, site);
  if (common_type(operands).is_text()) agree_on_collation(operands, site.where);
  const sql_type common = comparison_type(operands);
  for (const auto& operand : operands) {
    if (operand.type.id == type_id::time && common.id != type_id::time && !common.is_variant()) {
      fail_at(site.where, errc::incompatible_operands,
              "A time cannot be compared with a date. Cast the other value to time.");
    }
  }
  const bool loses_digits =
      common.id == type_id::decimal && std::ranges::any_of(operands, [&](const scalar& operand) {
        return operand.type.is_exact() && operand.type.scale > common.scale && !fits(operand, common);
      });
  for (auto& operand : operands) {
    // Strings need no common length, and numbers too far apart for one decimal type have keys instead.
    const bool stays = !operand.notes.is_untyped && ((common.is_text() && operand.type.is_text()) ||
                                                     (common.is_binary() && operand.type.is_binary()) ||
                                                     (loses_digits && operand.type.is_exact()));
    if (!stays) operand = implicit_cast(std::move(operand), common, site);
    if (common.is_national()) operand = in_unicode_order(std::move(operand));
    operand = loses_digits ? make_call(operation::comparison_key, functions::comparison_key_type(common),
                                       list_of(std::move(operand)))
                           : make_comparable(std::move(operand));
  }
}

scalar as_variant_result(scalar given) {
  given.notes.is_variant = !given.notes.is_untyped;
  return given;
}

scalar make_comparison(comparator by, scalar left, scalar right, const cast_site& site) {
  auto operands = list_of(std::move(left), std::move(right));
  unify_for_comparison(operands, site);
  scalar comparison = make_condition(scalar_kind::comparison, std::move(operands));
  comparison.compared_by = by;
  return comparison;
}

scalar make_same(scalar left, scalar right, const cast_site& site) {
  return make_condition(scalar_kind::same,
                        make_comparison(comparator::equal, std::move(left), std::move(right), site).operands);
}

scalar make_arithmetic(operation name, scalar left, scalar right, const cast_site& site) {
  if (left.notes.is_untyped) left = make_constant({}, right.type);
  if (right.notes.is_untyped) right = make_constant({}, left.type);
  auto operands = list_of(std::move(left), std::move(right));
  sql_type result = common_type(operands);
  if (name == operation::add && operands[0].type.is_text() == operands[1].type.is_text() &&
      result.has_length()) {
    return make_concatenation(std::move(operands), site.where);
  }
  if (!has_operator(name, result, operands)) fail_operands(operands[0].type, operands[1].type, site.where);
  for (std::size_t i = 0; i < 2; ++i) {
    scalar& operand = operands[i];
    const sql_type wanted = result.id != type_id::decimal ? result
                            : operand.type.is_exact()     ? as_decimal(operand)
                                                          : operands[1 - i].type;
    if (!(result.is_money() && operand.type.is_exact())) {
      operand = implicit_cast(std::move(operand), wanted, site);
    }
  }
  if (result.id == type_id::decimal) result = decimal_result(name, operands[0].type, operands[1].type);
  return make_call(name, result, std::move(operands));
}

}  // namespace sixty::sql::binder
