#include "actors/lib/sql/binder/masks.hpp"

#include <algorithm>

#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/parser/parse_commands.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/stored_constants.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::sql::binder {
namespace {

using mask_map = std::map<column_id, std::string>;
constexpr std::string_view default_mask = "default()";

struct mask_function {
  explicit mask_function(std::string_view text) {
    tsql::token_stream tokens(text);
    tokens.quotes_names = false;
    name = ascii_lower(tokens.take().text);
    if (!tokens.accept("( )"))
      arguments = parenthesized_list(tokens, [&] { return tsql::parse_plain_value(tokens); });
    if (tokens.peek().kind != tsql::token_kind::end) tokens.fail_syntax("the end");
  }

  /// A letter for each argument: S for text, N for a number and - for a negative one.
  std::string kinds() const {
    std::string all;
    for (const auto& each : arguments) {
      const bool is_negative =
          each.kind == tsql::expression_kind::unary && each.operands[0].kind == tsql::expression_kind::number;
      all += each.kind == tsql::expression_kind::string   ? 'S'
             : each.kind == tsql::expression_kind::number ? 'N'
             : is_negative                                ? '-'
                                                          : '?';
    }
    return all;
  }
  std::string spelt(std::size_t i) const {
    const tsql::expression& each = arguments[i];
    return each.kind == tsql::expression_kind::string
               ? '"' + replace_all(each.text, "\"", "\"\"") + '"'
               : each.text + (each.operands.empty() ? "" : each.operands[0].text);
  }

  std::string name;
  std::vector<tsql::expression> arguments;
};

/// By its letter: a part of a date, and the value that takes its place.
const std::map<std::string, std::pair<std::string_view, int>> date_parts{
    {"Y", {"year", 2000}}, {"M", {"month", 1}},  {"D", {"day", 1}},
    {"h", {"hour", 0}},    {"m", {"minute", 0}}, {"s", {"second", 0}}};

/// In terms of the true value @v and the function's own text @pad.
std::string formula_of(const mask_function& mask, const sql_type& type) {
  if (mask.name == "email") return "LEFT(@v, 1) + 'XXX@XXXX.com'";
  if (mask.name == "partial")
    return fmt::format("IIF(LEN(@v) > {0} + {1}, LEFT(@v, {0}) + @pad + RIGHT(RTRIM(@v), {1}), @pad)",
                       mask.spelt(0), mask.spelt(2));
  if (mask.name == "random") {
    const std::string share = "(CHECKSUM(NEWID()) & 16777215) / 16777216e0";
    return type.is_whole()
               ? fmt::format("{0} + FLOOR({2} * (1e0 + {1} - ({0})))", mask.spelt(0), mask.spelt(1), share)
               : fmt::format("{0} + {2} * (0e0 + {1} - ({0}))", mask.spelt(0), mask.spelt(1), share);
  }
  if (mask.name == "datetime") {
    const auto& [part, shown] = date_parts.at(mask.arguments[0].text);
    return fmt::format("DATEADD({0}, {1} - DATEPART({0}, @v), @v)", part, shown);
  }
  if (type.is_text() || type.is_variant()) return "'xxxx'";
  if (type.is_temporal()) return "CAST('19000101' AS datetime2)";
  return type.is_number() ? "0" : "0x00";
}

/// Null unless it is made from a masked column. A column keeps its own mask as it is made longer. If it were
/// cut, its last characters would be other ones.
const std::string* mask_of(const scalar& given, const mask_map& masks,
                           std::optional<column_id> own = std::nullopt) {
  static const std::string whole(default_mask);
  if (given.is_column())
    return masks.contains(given.column) && given.column != own ? &masks.at(given.column) : nullptr;
  const bool only_resizes = (given.is_call(operation::cast) || given.is_call(operation::store)) &&
                            given.type.is_text() && given.operands[0].type.is_text() &&
                            values::keeps_every_value(given.operands[0].type, given.type);
  if (only_resizes) return mask_of(given.operands[0], masks, own);
  return std::ranges::any_of(given.operands,
                             [&](const scalar& each) { return mask_of(each, masks, own) != nullptr; })
             ? &whole
             : nullptr;
}

class follower {
 public:
  explicit follower(mask_map& masks) : masks_(masks) {}

  /// True if it has found more, which a recursion could take further.
  bool follow(const relation& rows) {
    if (!seen_.insert(&rows).second) return has_found_;
    for (const auto& input : rows.inputs) follow(*input);
    std::visit([&](const auto& node) { pass_on(node); }, rows.node);
    return has_found_;
  }

 private:
  void give(column_id id, const std::string* mask) {
    if (mask == nullptr) return;
    const auto [entry, is_new] = masks_.emplace(id, *mask);
    const bool differs = entry->second != *mask && entry->second != default_mask;
    if (differs) entry->second = default_mask;
    has_found_ |= is_new || differs;
  }
  void copy(column_id to, column_id from) { give(to, masks_.contains(from) ? &masks_.at(from) : nullptr); }
  void derive(column_id to, column_id from) {
    const std::string whole(default_mask);
    if (masks_.contains(from)) give(to, &whole);
  }
  void copy_all(const column_list& to, const column_list& from) {
    for (std::size_t i = 0; i < from.size(); ++i) copy(to[i], from[i]);
  }

  template <class Node>
  void pass_on(const Node& node) {
    if constexpr (std::is_same_v<Node, op::compute>) {
      for (const auto& [id, expression] : node.columns) give(id, mask_of(expression, masks_));
    } else if constexpr (std::is_same_v<Node, op::expand>) {
      derive(node.row, node.packed);
    } else if constexpr (std::is_same_v<Node, op::apply>) {
      if (node.what == op::apply::kind::scalar) copy(node.result, node.value);
    } else if constexpr (std::is_same_v<Node, op::union_all>) {
      for (const auto& sources : node.sources) copy_all(node.columns, sources);
    } else if constexpr (requires { node.sources; }) {
      copy_all(node.columns, node.sources);
    } else if constexpr (requires { node.calls; }) {
      // A count tells no more than a condition could.
      for (const auto& call : node.calls) {
        if (call.function == aggregate_function::count) continue;
        for (const column_id argument : call.arguments) derive(call.result, argument);
      }
    }
  }

  mask_map& masks_;
  std::set<const relation*> seen_;
  bool has_found_ = false;
};

bool suits(const mask_function& mask, const sql_type& type) {
  if (mask.name == "email" || mask.name == "partial") return type.is_text();
  if (mask.name == "datetime") {
    const bool is_of_date = std::string_view("YMD").find(mask.arguments[0].text) != std::string_view::npos;
    return type.is_temporal() && type.id != (is_of_date ? type_id::time : type_id::date);
  }
  if (mask.name != "random") return true;
  std::array<value, 2> ends;
  return type.is_number() && !attempt([&] {
           ends = {values::value_spelt(mask.spelt(0), type), values::value_spelt(mask.spelt(1), type)};
         }) &&
         std::pair(ends[0].exact, ends[0].real) <= std::pair(ends[1].exact, ends[1].real);
}

bool is_well_formed(const mask_function& mask) {
  const auto is_count = [&](std::size_t i) {
    return mask.spelt(i).size() <= 4 && std::ranges::all_of(mask.spelt(i), is_digit);
  };
  const std::string kinds = mask.kinds();
  if (mask.name == "partial") return kinds == "NSN" && is_count(0) && is_count(2);
  if (mask.name == "random") return replace_all(kinds, "-", "N") == "NN";
  if (mask.name == "datetime") return kinds == "S" && date_parts.contains(mask.arguments[0].text);
  return (mask.name == "default" || mask.name == "email") && kinds.empty();
}

}  // namespace

std::string checked_mask(const tsql::identifier& function, const sql_type& type) {
  std::optional<mask_function> mask;
  if (attempt([&] { mask.emplace(function.text); }) || !is_well_formed(*mask)) {
    tsql::fail_at(
        function.where, errc::bad_mask,
        R"(A mask is default(), email(), partial(1, "XX", 2), random(1, 100) or datetime("Y"), and not {}.)",
        quoted_excerpt(function.text));
  }
  if (!suits(*mask, type))
    tsql::fail_at(function.where, errc::mask_for_other_type, "The mask {} does not suit a column of {}.",
                  quoted_excerpt(function.text), type.name());
  std::vector<std::string> arguments;
  arguments.reserve(mask->arguments.size());
  for (std::size_t i = 0; i < mask->arguments.size(); ++i) arguments.push_back(mask->spelt(i));
  return fmt::format("{}({})", mask->name, join(arguments, ", "));
}

void follow_masks(const relation& rows, statement_binding& statement) {
  while (!statement.masks.empty() && follower(statement.masks).follow(rows)) {
  }
}

scalar masked(scalar given, const binding& context, std::optional<column_id> own) {
  const std::string* function =
      context.statement.masks.empty() ? nullptr : mask_of(given, context.statement.masks, own);
  if (function == nullptr) return given;
  mask_function mask(*function);
  if (!suits(mask, given.type)) mask = mask_function(default_mask);
  const scalar pad = make_constant(value::of_bytes(mask.name == "partial" ? mask.arguments[1].text : ""),
                                   sql_type::sized(type_id::nvarchar, 4000, given.type.rules));
  const variable_map variables{{name_key("@v"), given}, {name_key("@pad"), pad}};
  const tsql::script code = tsql::parse_batch("SELECT " + formula_of(mask, given.type), "@v int, @pad int");
  const object_names objects = context.objects.unfiltered();
  const binding plain{.statement = context.statement, .objects = objects, .variables = &variables};
  scalar shown = explicit_cast(
      bind_alone(std::get<tsql::query_statement>(code.instructions[0].what).body.block.items[0].value, plain),
      given.type, operation::cast, plain.at({}));
  scalar made = make_node(scalar_kind::choice, given.type,
                          list_of(make_condition(scalar_kind::is_null, {given}),
                                  make_constant({}, given.type), std::move(shown)));
  made.notes = given.notes;
  return made;
}

bool would_unmask(const scalar& given, column_id own, const binding& context) {
  const mask_map& masks = context.statement.masks;
  if (!masks.contains(own) || masks.at(own) == default_mask || masks.at(own).starts_with("random"))
    return false;
  // A choice between it and other values, as with ISNULL or CASE, leaves it as it is.
  if (given.kind == scalar_kind::choice || given.kind == scalar_kind::coalesce) {
    for (std::size_t i = 0; i < given.operands.size(); ++i) {
      const bool is_condition =
          given.kind == scalar_kind::choice && i % 2 == 0 && i + 1 < given.operands.size();
      if (!is_condition && would_unmask(given.operands[i], own, context)) return true;
    }
    return false;
  }
  const mask_map alone{{own, masks.at(own)}};
  const std::string* made = mask_of(given, alone);
  return made != nullptr && *made != masks.at(own);
}

void mask_outputs(bound_select& rows, const binding& context) {
  if (context.statement.masks.empty()) return;
  follow_masks(*rows.root, context.statement);
  op::compute shown;
  for (auto& output : rows.outputs)
    output.id = context.types().column_for(masked(context.types().reference(output.id), context), shown);
  rows.root = with_computed(rows.root, std::move(shown));
}

}  // namespace sixty::sql::binder
