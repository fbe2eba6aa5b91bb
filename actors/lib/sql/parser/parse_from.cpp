#include "actors/lib/sql/parser/parse_from.hpp"

#include "actors/lib/sql/parser/missing_features.hpp"
#include "actors/lib/sql/parser/parse_expression.hpp"
#include "actors/lib/sql/parser/parse_query.hpp"
#include "actors/lib/sql/parser/parse_table_hints.hpp"
#include "messages/base/words.hpp"

namespace sixty::tsql {
namespace {

using kind = table_reference::kind;

class from_parser {
 public:
  explicit from_parser(token_stream& tokens) : tokens_(tokens) {}

  table_reference parse_joins() {
    const token_stream::nesting level(tokens_);
    table_reference left = parse_table();
    while (true) {
      table_reference next{.what = kind::join};
      if (tokens_.at("PIVOT") || tokens_.at("UNPIVOT")) {
        next = parse_pivot();
      } else if (tokens_.at_any({"CROSS JOIN", "CROSS APPLY", "OUTER APPLY"})) {
        if (!tokens_.at("CROSS JOIN")) {
          next.join = tokens_.at("CROSS") ? join_kind::cross_apply : join_kind::outer_apply;
        }
        tokens_.take();
        tokens_.take();
        next.sides.push_back(parse_table());
      } else if (parse_join_words(next)) {
        next.sides.push_back(parse_joins());  // Joins that come before the ON belong to the right side.
        tokens_.expect("ON");
        next.condition = parse_expression(tokens_);
      } else {
        return left;
      }
      next.sides.insert(next.sides.begin(), std::move(left));
      left = std::move(next);
    }
  }

 private:
  void count_table() {
    if (++tables_ <= max_tables) return;
    fail_at(tokens_.where(), errc::nesting_too_deep,
            "The FROM clause has more than {} tables. Break the statement into smaller ones.", max_tables);
  }

  void parse_arguments(table_reference& table) {
    table.what = kind::function;
    table.arguments = tsql::parse_arguments(tokens_);
    if (table.name.parts.size() == 1 && same_word(table.name.parts[0], "GENERATE_SERIES"))
      tokens_.note_extension(table.name.where, "GENERATE_SERIES");
    if (!same_word(table.name.parts[0], "OPENJSON") || !tokens_.at("WITH (")) return;
    tokens_.take();
    table.json_columns = parenthesized_list(tokens_, [&] {
      return json_column{tokens_.take_name(), parse_type_name(tokens_),
                         tokens_.at_string() ? std::optional(tokens_.take().text) : std::nullopt,
                         tokens_.accept("AS JSON")};
    });
  }

  table_reference parse_table() {
    table_reference table;
    if (at_subquery(tokens_) || tokens_.at("( VALUES")) {
      table = {.what = kind::derived, .subquery = parse_subquery(tokens_)};
    } else if (tokens_.accept("(")) {
      if (tokens_.at("INSERT") || tokens_.at("UPDATE") || tokens_.at("DELETE") || tokens_.at("MERGE"))
        fail_at(tokens_.peek().where, errc::unsupported,
                "A change in FROM is not supported. Use OUTPUT ... INTO a table variable.");
      table = parse_joins();
      tokens_.expect(")");
      return table;
    } else {
      const bool has_own_syntax = tokens_.at_any(
          {"OPENROWSET (", "OPENQUERY (", "OPENDATASOURCE (", "OPENXML (", "PREDICT ( MODEL ="});
      if (has_own_syntax) refuse_missing_name(ascii_upper(tokens_.peek().text), tokens_.where());
      table.name = tokens_.take_table_name();
      if (tokens_.found != nullptr && !names_variable(table.name))
        tokens_.found->sources.push_back(table.name);
      tokens_.refuse({"FOR SYSTEM_TIME"});
      if (tokens_.at("(") && !at_bare_table_hint(tokens_) && !at_subquery(tokens_)) {
        parse_arguments(table);
      }
    }
    count_table();
    if (tokens_.accept("AS") || table.subquery ||
        (tokens_.at_name() && !tokens_.at_unreserved_statement() && !tokens_.at("HOLDLOCK"))) {
      table.alias = tokens_.take_name();
    }
    if (table.what != kind::table && table.alias && tokens_.at("(") && !at_subquery(tokens_)) {
      table.column_aliases = tokens_.take_names();
    }
    if (table.what == kind::table) table.lock = parse_table_hints(tokens_);
    tokens_.refuse({"TABLESAMPLE"});
    return table;
  }

  join_hint parse_join_hint() {
    if (tokens_.accept("REPLICATE")) return join_hint::replicate;
    if (tokens_.accept("REDISTRIBUTE")) return join_hint::redistribute;
    if (tokens_.accept("REDUCE")) return join_hint::reduce;
    tokens_.refuse({"REMOTE JOIN"});
    // How a node matches rows cannot change an answer. As in SQL Server, each of these also fixes the order.
    if (tokens_.accept("HASH") || tokens_.accept("LOOP") || tokens_.accept("MERGE"))
      return join_hint::order_only;
    return join_hint::none;
  }

  bool parse_join_words(table_reference& join) {
    if (tokens_.accept("JOIN")) return true;
    for (const auto& [word, how] :
         {std::pair("INNER", join_kind::inner), std::pair("LEFT", join_kind::left),
          std::pair("RIGHT", join_kind::right), std::pair("FULL", join_kind::full)}) {
      if (!tokens_.accept(word)) continue;
      join.join = how;
      if (how != join_kind::inner) tokens_.accept("OUTER");
      join.hint = parse_join_hint();
      tokens_.expect("JOIN");
      return true;
    }
    return false;
  }

  table_reference parse_pivot() {
    count_table();
    table_reference pivot{.what = tokens_.at("PIVOT") ? kind::pivot : kind::unpivot};
    tokens_.take();
    tokens_.expect("(");
    pivot.turned = parse_primary(tokens_);
    tokens_.expect("FOR");
    pivot.heading = parse_primary(tokens_);
    tokens_.expect("IN");
    pivot.headings = tokens_.take_names();
    tokens_.expect(")");
    tokens_.accept("AS");
    pivot.alias = tokens_.take_name();
    return pivot;
  }

  token_stream& tokens_;
  std::uint32_t tables_ = 0;
};

}  // namespace

std::vector<table_reference> parse_from(token_stream& tokens) {
  from_parser parser(tokens);
  return comma_separated(tokens, [&] { return parser.parse_joins(); });
}

}  // namespace sixty::tsql
