#include "actors/lib/text/bulk_source.hpp"

#include <catch2/catch.hpp>

#include "tests/support/file_rows.hpp"
#include "tests/support/values.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

load_options bulk(date_order dates = date_order::mdy) {
  return {.delimiter = ",",
          .values = {dates, decimal_mark::point, loader_rules::copy_into},
          .has_typed_fields = true};
}

/// Without the closing frame.
std::string frames(const words& type_names, const std::vector<words>& rows) {
  std::vector<sql_type> types;
  for (const auto& name : type_names) types.push_back(type_named(name));
  std::vector<std::vector<value>> cells;
  for (const words& row : rows) {
    auto& made = cells.emplace_back();
    for (const auto& text : row)
      made.push_back(text == "NULL" ? value() : value_of(text, types[made.size()]));
  }
  return std::string(text::opening_frame(types).view()).append(text::frame_of(batch_of(types, cells)).view());
}

words sent(const words& types, const std::vector<words>& rows, const std::vector<column_definition>& columns,
           const load_options& options = bulk()) {
  return rows_of(frames(types, rows).append(text::closing_frame().view()), columns, options);
}

}  // namespace

TEST_CASE("Bulk rows keep their values, or are converted as their text would be") {
  const words types{"int", "decimal(9,3)", "datetimeoffset(0)", "varbinary(2)", "nvarchar(9)"};
  const std::vector<words> rows{{"-7", "1.239", "2024-03-05 10:00:00 +02:00", "0x0AFF", "é,\""},
                                {"NULL", "NULL", "NULL", "NULL", ""}};
  CHECK(sent(types, rows,
             columns_named(
                 {"a int", "b decimal(9,3)", "c datetimeoffset(0)", "d varbinary(2)", "e nvarchar(9)"})) ==
        words{"-7|1.239|2024-03-05 10:00:00 +02:00|0x0AFF|é,\"", "NULL|NULL|NULL|NULL|"});
  CHECK(
      sent(types, rows,
           columns_named({"a varchar(3)", "b decimal(4,2)", "c varchar(30)", "d binary(3)", "e nchar(4)"})) ==
      words{"-7|1.23|2024-03-05 10:00:00 +02:00|0x0AFF00|é,\" ", "NULL|NULL|NULL|NULL|    "});
  CHECK_THAT(sent({"int"}, {{"1"}, {"300"}}, columns_named({"a tinyint"})).at(0),
             Contains("line 2, field 1: '300' is out of range"));
  CHECK_THAT(sent({"int"}, {{"1"}}, columns_named({"a int", "b int"})).at(0), Contains("They have 1 column"));
}

TEST_CASE("Bulk rows with NULL take the default, or are refused by a column that is NOT NULL") {
  auto columns = columns_named({"a int"});
  columns[0].nullable = false;
  CHECK_THAT(sent({"int"}, {{"1"}, {"NULL"}}, columns).at(0), Contains("line 2") && Contains("NOT NULL"));
  load_options options = bulk();
  options.columns = {{"a", {0, "9"}}};
  CHECK(sent({"int"}, {{"1"}, {"NULL"}}, columns, options) == words{"1", "9"});
}

TEST_CASE("Bulk rows follow the session's order only in the dates that were sent as text") {
  CHECK(sent({"date", "varchar(10)"}, {{"2024-03-05", "2024/03/05"}},
             columns_named({"a smalldatetime", "b date"}),
             bulk(date_order::ydm)) == words{"2024-03-05 00:00:00|2024-05-03"});
}

TEST_CASE("Bulk rows for wide columns are cut into smaller blocks") {
  std::vector<words> rows(1000);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {std::to_string(i), "x"};
  const words loaded = sent({"int", "varchar(1)"}, rows, columns_named({"a int", "b char(8000)"}));
  REQUIRE(loaded.size() == 1000);
  CHECK(loaded.back() == "999|x" + std::string(7999, ' '));
}

TEST_CASE("Bulk rows that are never closed are an error") {
  CHECK_THAT(rows_of(frames({"int"}, {{"1"}}), columns_named({"a int"}), bulk()).at(0),
             Contains("did not send them all"));
}
