#include "tests/sql/oracle/random_query.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "messages/base/words.hpp"

namespace sixty::test {
namespace {

using words = std::vector<std::string>;

constexpr std::string_view columns = "knbsdmf";
const std::string collated = "<<| COLLATE tsql>>";

std::string choose_spelling(std::string text, bool is_first) {
  for (std::size_t start = 0; (start = text.find("<<")) != std::string::npos;) {
    const std::size_t bar = text.find('|', start);
    const std::size_t end = text.find(">>", bar + 1);
    const std::string chosen =
        is_first ? text.substr(start + 2, bar - start - 2) : text.substr(bar + 1, end - bar - 1);
    text.replace(start, end + 2 - start, chosen);
  }
  return text;
}

std::string named(char column, const std::string& alias) {
  return fmt::format("{}.{}{}", alias, column, column == 's' ? collated : "");
}

/// Rows that are equal in this order look the same in a result.
std::string total_order(const std::string& alias, dice& roll) {
  words keys;
  for (const char column : columns) keys.push_back(named(column, alias) + roll.pick({"", " DESC"}));
  std::ranges::rotate(keys, keys.begin() + roll.below(keys.size()));
  return join(keys, ", ");
}

}  // namespace

std::string in_tsql(const std::string& text) { return choose_spelling(text, true); }
std::string in_sqlite(const std::string& text) { return choose_spelling(text, false); }

std::string random_query::constant(char column) {
  const int small = roll_.below(12) - 2;
  switch (column) {
    case 'b': return roll_.pick({"0", "255", "256", "-32769", "2147483648", "9223372036854775807"});
    case 's': return "<<N|>>'" + roll_.pick({"a", "A ", "é", "ab", "Жук", "", "word 7"}) + "'";
    case 'd': return fmt::format("<<CAST(|>>'2024-0{}-15'<< AS date)|>>", 1 + roll_.below(9));
    case 'm': return fmt::format("<<{0}.25|{0}25>>", small + 3);
    case 'f': return fmt::format("{}.5e0", small + 2);
    default: return fmt::format("({})", column == 'k' ? small * 100 : small);
  }
}

std::string random_query::expression(char column, const aliases& from, int depth) {
  if (depth == 0 || !roll_.one_in(3)) return named(column, roll_.pick(from));
  const std::string one = expression(column, from, depth - 1);
  const std::string other =
      column == 'b' || roll_.one_in(2) ? expression(column, from, depth - 1) : constant(column);
  const std::string suffix = column == 's' ? collated : "";
  switch (roll_.below(4)) {
    case 0:
      return fmt::format("CASE WHEN {} THEN {} ELSE {} END{}", condition(from, depth - 1), one, other,
                         suffix);
    case 1: return fmt::format("COALESCE({}, {}){}", one, other, suffix);
    default: break;
  }
  switch (column) {
    case 'k':
      return fmt::format("(({} {} {}) % 20000)", one, roll_.pick({"+", "-"}),
                         expression('n', from, depth - 1));
    case 'n':
      return roll_.pick(
          {fmt::format("(({} {} {}) % 1000)", one, roll_.pick({"+", "-", "*"}), other),
           fmt::format("({} / NULLIF({}, 0))", one, other), fmt::format("ABS({})", one),
           fmt::format("<<MONTH(|CAST(substr(>>{}<<)|, 6, 2) AS int)>>", expression('d', from, 0))});
    case 'b': return fmt::format("({} / 3)", one);
    case 's': return fmt::format("<<SUBSTRING|substr>>({}, 1, {}){}", one, 1 + roll_.below(6), suffix);
    case 'd': return fmt::format("<<DATEADD(day, 20, |date(>>{}<<)|, '+20 day')>>", one);
    default: return fmt::format("({} {} {})", one, roll_.pick({"+", "-"}), other);
  }
}

std::string random_query::condition(const aliases& from, int depth) {
  const char column = columns[roll_.below(columns.size())];
  const std::string tested = expression(column, from, depth);
  switch (roll_.below(depth > 0 ? 9 : 6)) {
    case 0: return tested + roll_.pick({" IS NULL", " IS NOT NULL"});
    case 1:
      return fmt::format("{} {} ({}, {})", tested, roll_.pick({"IN", "NOT IN"}), constant(column),
                         constant(column));
    case 2:
      return fmt::format("{} LIKE '{}'", named('s', roll_.pick(from)), roll_.pick({"a%", "%B%", "w%1%"}));
    case 6: return fmt::format("({} AND {})", condition(from, depth - 1), condition(from, depth - 1));
    case 7: return fmt::format("({} OR {})", condition(from, depth - 1), condition(from, depth - 1));
    case 8: return fmt::format("NOT ({})", condition(from, depth - 1));
    default:
      return fmt::format("{} {} {}", tested, roll_.pick({"=", "<>", "<", "<=", ">", ">="}),
                         roll_.one_in(3) ? expression(column, from, depth) : constant(column));
  }
}

std::string random_query::select_list(const aliases& from, const std::string& instead_of_n) {
  words items;
  for (const char column : columns) {
    const bool is_replaced = column == 'n' && !instead_of_n.empty();
    items.push_back(
        fmt::format("{} AS {}", is_replaced ? instead_of_n : expression(column, from, 1), column));
  }
  return join(items, ", ");
}

std::string random_query::source(int depth, const std::string& alias) {
  if (has_common_table_ && roll_.one_in(2)) return "common " + alias;
  if (depth > 0 && !roll_.one_in(3)) return fmt::format("({}) {}", rows(depth - 1), alias);
  return roll_.pick({"large", "large", "skewed", "middle", "middle", "small", "small", "empty"}) + " " +
         alias;
}

std::string random_query::correlation(const std::string& left, const std::string& right) {
  const auto equal = [&](char column) {
    return expression(column, {left}, 1) + " = " + expression(column, {right}, 1);
  };
  const char column = columns[roll_.below(columns.size())];
  switch (roll_.below(7)) {
    case 0: return equal(column);
    case 1: return equal('k') + " AND " + equal(column);
    case 2: return equal('k') + " AND " + condition({left, right}, 1);
    case 3: return condition({left, right}, 1);
    default: return named('k', left) + " = " + named('k', right);
  }
}

std::string random_query::joined(int depth) {
  aliases from{new_alias()};
  std::string tables = source(depth, from[0]);
  for (int joins = 1 + roll_.below(2); joins > 0; --joins) {
    const std::string alias = new_alias();
    const std::string kind = roll_.pick({"", "", "", "LEFT", "LEFT", "RIGHT", "FULL"});
    tables +=
        fmt::format(" {} JOIN {} ON {}", kind, source(depth, alias), correlation(roll_.pick(from), alias));
    from.push_back(alias);
  }
  return fmt::format("SELECT {} FROM {}{}", select_list(from), tables,
                     roll_.one_in(2) ? " WHERE " + condition(from, 1) : "");
}

std::string random_query::grouped(int depth) {
  const std::string alias = new_alias();
  words items;
  words keys;
  for (const char column : columns) {
    std::string item = expression(column, {alias}, 1);
    const std::string distinct = roll_.pick({"", "", "DISTINCT "});
    if (roll_.one_in(5)) {
      keys.push_back(item);
    } else if (column == 'n' && !roll_.one_in(4)) {
      const std::string counted = distinct + expression(columns[roll_.below(columns.size())], {alias}, 1);
      item = roll_.pick({"COUNT(*)", "COUNT(" + counted + ")", "SUM(" + distinct + item + ")"}) + " % 1000";
    } else if ((column == 'm' || column == 'f') && roll_.one_in(2)) {
      item = fmt::format("SUM({}{})", distinct, item);
    } else {
      item = fmt::format("{}({}){}", roll_.pick({"MIN", "MAX"}), item, column == 's' ? collated : "");
    }
    items.push_back(fmt::format("{} AS {}", item, column));
  }
  return fmt::format("SELECT {} FROM {}{}{}", join(items, ", "), source(depth, alias),
                     keys.empty() ? "" : " GROUP BY " + join(keys, ", "),
                     roll_.one_in(5) ? " HAVING COUNT(*) > 1" : "");
}

std::string random_query::windowed(int depth) {
  const std::string alias = new_alias();
  const auto any_column = [&] { return named(columns[roll_.below(columns.size())], alias); };
  const std::string partition = roll_.one_in(4) ? "" : "PARTITION BY " + any_column();
  const std::string n = named('n', alias);
  const std::string frame = roll_.pick({"UNBOUNDED PRECEDING AND CURRENT ROW", "2 PRECEDING AND 1 FOLLOWING",
                                        "1 FOLLOWING AND UNBOUNDED FOLLOWING"});
  const std::string total = roll_.pick({"SUM", "MIN", "MAX", "COUNT"}) + "(" + n + ")";
  const std::string in_full_order = partition + " ORDER BY " + total_order(alias, roll_);
  const std::string call = roll_.pick(
      {fmt::format("{} OVER ({} ORDER BY {})", roll_.pick({"RANK()", "DENSE_RANK()", total}), partition,
                   any_column()),
       fmt::format("{} OVER ({})", total, partition),
       fmt::format("{} OVER ({} ROWS BETWEEN {})", total, in_full_order, frame),
       fmt::format("{} OVER ({})",
                   roll_.pick({"ROW_NUMBER()", "NTILE(3)", "LAG(" + n + ")", "LEAD(" + n + ", 2, 7)"}),
                   in_full_order)});
  return fmt::format("SELECT {} FROM {}",
                     select_list({alias}, "<<CAST(|(>>" + call + " % 1000<< AS int)|)>>"),
                     source(depth, alias));
}

std::string random_query::with_subquery(int depth) {
  const std::string outer = new_alias();
  const std::string inner = new_alias();
  const std::string rest = fmt::format("FROM {} WHERE {}", source(depth, inner),
                                       roll_.one_in(4) ? condition({inner}, 1) : correlation(outer, inner));
  const std::string total =
      fmt::format("(SELECT {} % 1000 {})",
                  roll_.pick({"COUNT(*)", "MAX(" + inner + ".n)", "SUM(" + inner + ".n)"}), rest);
  if (roll_.one_in(4))
    return fmt::format("SELECT {} FROM {}", select_list({outer}, total), source(depth, outer));
  const char column = columns[roll_.below(columns.size())];
  const std::string negation = roll_.pick({"", "NOT "});
  const std::string test = roll_.pick(
      {fmt::format("{}EXISTS (SELECT 1 {})", negation, rest), outer + ".n < " + total,
       fmt::format("{} {}IN (SELECT {} {})", named(column, outer), negation, named(column, inner), rest)});
  return fmt::format("SELECT {} FROM {} WHERE {}{}", select_list({outer}), source(depth, outer), test,
                     roll_.one_in(4) ? " OR " + condition({outer}, 0) : "");
}

std::string random_query::rows(int depth) {
  const std::string alias = new_alias();
  const auto plain = [&] { return fmt::format("{} FROM {}", select_list({alias}), source(depth, alias)); };
  switch (roll_.below(11)) {
    case 0: return "SELECT " + plain() + " WHERE " + condition({alias}, 2);
    case 1: return "SELECT DISTINCT " + plain();
    case 2:
      return fmt::format("SELECT {} {} SELECT {}", plain(),
                         roll_.pick({"UNION ALL", "UNION", "EXCEPT", "INTERSECT"}), plain());
    case 3:
      return fmt::format("SELECT <<TOP {0} |>>* FROM {1} ORDER BY {2}<<| LIMIT {0}>>",
                         roll_.pick({"1", "20", "3000"}), source(depth, alias), total_order(alias, roll_));
    case 4: return windowed(depth);
    case 5:
    case 6: return grouped(depth);
    case 7:
    case 8: return with_subquery(depth);
    default: return joined(depth);
  }
}

std::string random_query::write() {
  const std::string common = roll_.one_in(5) ? fmt::format("WITH common AS ({}) ", rows(0)) : "";
  has_common_table_ = !common.empty();
  return common + rows(roll_.below(3));
}

}  // namespace sixty::test
