#include <catch2/catch.hpp>

#include "actors/lib/text/chunk_converter.hpp"
#include "actors/lib/text/written_numbers.hpp"
#include "messages/base/words.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/file_rows.hpp"
#include "tests/support/values.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

std::vector<column_definition> sales() {
  return columns_named({"id int", "name nvarchar(20)", "price decimal(8,2)"});
}

/// Its parts may be just out of range.
std::string random_moment(dice& roll) {
  std::string text = fmt::format("{}-{:02}-{:02}", roll.digits(4), roll.below(14), roll.below(33));
  if (!roll.one_in(3))
    text += fmt::format(" {:02}:{:02}:{:02}", roll.below(25), roll.below(61), roll.below(61));
  if (roll.one_in(2)) text += "." + roll.digits(roll.below(10));
  if (!roll.one_in(3)) return text;
  if (roll.one_in(3)) return text + "Z";
  return text + fmt::format("{}{:02}:{:02}", roll.pick({"+", "-", " +"}), roll.below(16), roll.below(62));
}

}  // namespace

TEST_CASE("A file as people save it gives the rows of a clean one") {
  using namespace std::string_literals;
  const std::string clean = "1,Zoë,2.50\n2,,1000\n";
  const words variants{clean,
                       "id,name,price\n" + clean,
                       "\xEF\xBB\xBFid,name,price\r\n1,Zoë,2.50\r\n2,,1000"s,
                       "id,name,price\r1,Zoë,2.50\r2,,1000\r"s,
                       "\"PRICE\", Name ,id\n2.50,Zoë,1\n1000,,2\n"s,
                       "id\tname\tprice\n1\tZoë\t2.50\n2\t\t1000\n"s,
                       "1|Zoë|2.50|\n2||1000|\n"s,
                       "id;name;price\n1;Zoë;2,50\n2;;1.000,00\n"s,
                       "sep=;\n1;Zoë;2.5\n2;;1000\n"s,
                       "id, name, price\n1, Zoë, 2.5\n2, , 1000\n"s,
                       "id, name, price\n1, Zoë,\"2.5\"\n2, , 1000\n"s,
                       "Sales, March\n\nid,name,price\n" + clean,
                       "Sales,,\nid,name,price\n" + clean,
                       "id,name,price\r\n,,\r\n1,Zoë,2.50\r\n , ,\r\n2,,1000\r\n,,\r\n"s,
                       "\n\n1,Zoë,2.50\n\n  \n2,,1000\n\n"s,
                       "\"1\",\"Zoë\",\"2.50\"\n\"2\",,\"1,000.00\"\n"s,
                       " 1 ,Zoë, 2.5 \n2,,1e3\n"s,
                       "\xFF\xFE"
                       "1\0,\0Z\0o\0\xEB\0,\0"
                       "2\0.\0"
                       "5\0\n\0"
                       "2\0,\0,\0"
                       "1\0"
                       "0\0"
                       "0\0"
                       "0\0"s,
                       compressed("gzip", clean),
                       compressed("gzip", "1,Zoë,2.50\n") + compressed("gzip", "2,,1000\n"),
                       compressed("zstd", clean)};
  for (const auto& text : variants) {
    CAPTURE(text);
    CHECK(rows_of(text, sales()) == words{"1|Zoë|2.50", "2|NULL|1000.00"});
  }
}

TEST_CASE("Text columns, which take anything, are not filled with a wrong reading") {
  const auto people = columns_named({"name varchar(20)", "city varchar(20)"});
  CHECK(rows_of("Report,\ncity,name\nParis,Ann\n", people) == words{"Ann|Paris"});
  CHECK_THAT(rows_of("city,full_name\nParis,Ann\n", people).at(0), Contains("no such column"));
  CHECK_THAT(rows_of("Ann,Paris\nname,city\nBo,Oslo\n", people).at(0),
             Contains("header below lines that may be rows"));
  CHECK_THAT(rows_of("Smith, John|Paris\n", people).at(0), Contains("Both ',' and '|'"));
  CHECK_THAT(rows_of("Apple;1,50\n", columns_named({"a varchar(9)", "b float"})).at(0),
             Contains("--delimiter"));
  CHECK(rows_of("name\nAnn\n\nBo\n", people) == words{"Ann|NULL", "Bo|NULL"});
  CHECK(rows_of("1|the, name|2\n", sales()) == words{"1|the, name|2.00"});
  CHECK(rows_of("1,name,\n", sales()) == words{"1|name|NULL"});

  const auto lines = columns_named({"line varchar(20)"});
  CHECK(rows_of("x = 1;\nDear Ann,\na|b\n", lines) == words{"x = 1;", "Dear Ann,", "a|b"});
  CHECK(rows_of("5\" disk\rb\r", lines) == words{"5\" disk", "b"});
  CHECK(rows_of("1|\n2|\n", columns_named({"n int"})) == words{"1", "2"});
}

TEST_CASE("Flags say what a file does not") {
  CHECK(rows_of("x\n\"y\n1~~a~b~~\n2~~~~3\n", sales(), {.delimiter = "~~", .skip = 2}) ==
        words{"1|a~b|NULL", "2|NULL|3.00"});
  CHECK(rows_of("NA,NA,\n1,\"NA\",NA\n2,,0\n", sales(), {.null_token = "NA"}) ==
        words{"NULL|NULL|NULL", "1|NA|NULL", "2||0.00"});
  CHECK(rows_of("1,caf\xE9,1\n", sales(), {.encoding = "windows-1252"}) == words{"1|café|1.00"});
}

TEST_CASE("Quotes and empty fields follow RFC 4180") {
  CHECK(rows_of("1,\"\",\"\"\n2,\"a,\"\"b\"\"\r\nc\",\n3,5\" nail,\n", sales()) ==
        words{"1||NULL", "2|a,\"b\"\r\nc|NULL", "3|5\" nail|NULL"});
  CHECK(rows_of("a\n\nb\n", columns_named({"only varchar(5)"})) == words{"a", "NULL", "b"});
  CHECK(rows_of("price,id\n1,2\n", sales()) == words{"2|NULL|1.00"});
  CHECK(rows_of("", sales()).empty());
}

TEST_CASE("A file that cannot be read rightly gets a message that names the cause") {
  const auto [text, said] = GENERATE(table<std::string, const char*>({
      {"id,name,price\n1,\"a\nb\",1\nx,b,2\n", "line 4, field 1: 'x' is not a valid int (column id)"},
      {"1,a,x\ny,a,1\n", "line 1, field 3"},
      {"1,a,1\n2,b\n", "line 2, field 0: '2,b' has 2 fields, not 3"},
      {"1,a,1\n2,b,3,4\n", "has 4 fields, not 3"},
      {"1,a,1\n2,\"b,2\n3,c,3\n", "line 2, field 2: a quote is never closed"},
      {"1,\"a\"b,1\n", "text follows a closing quote"},
      {"1,caf\xE9,1\n", "'caf\\xE9' is not UTF-8 (column name) Name the file's encoding"},
      {"1;a;1,234\n", "--decimal"},
      {"1;a;1.250\n2;b;2.375\n3;c;4,5\n", "'1.250', on line 1, could be more than one number"},
      {"1,x\nid,name,price\n4,u,1\n", "header below lines that may be rows"},
      {"id,nam,price\n1,a,1\n", "Did you mean 'name'?"},
      {"id,id,price\n1,1,1\n", "names 'id' twice"},
      {std::string("1\0,\0a\0,\0", 8), "--encoding utf-16"},
      {compressed("gzip", "1,a,1\n").substr(0, 20), "damaged or cut off"},
      {compressed("zstd", "1,a,1\n").substr(0, 12), "damaged or cut off"},
  }));
  CAPTURE(text);
  CHECK_THAT(rows_of(text, sales()).at(0), Contains(said));
}

TEST_CASE("A row past the limit is refused") {
  CHECK_THAT(rows_of("1,a,1\n2,\"" + std::string(max_row_size, 'x'), sales()).at(0),
             Contains("line 2 is longer than the limit of 64.0 MiB"));
}

TEST_CASE("Random files give the same rows under any chunk size") {
  dice roll(GENERATE(range(0, 40)));
  const std::string delimiter = roll.pick({",", "|", "~~", "\t"});
  const std::string line_end = roll.pick({"\n", "\r\n"});
  const std::string surplus = roll.one_in(4) ? delimiter : "";
  const words pieces = roll.one_in(2)
                           ? words{"a", "é", " "}
                           : words{"a", "é", " ", "\"", "\n", "\r\n", delimiter, "1" + delimiter + "x\n"};
  std::string text;
  words expected;
  for (int row = 0, rows = roll.below(3000); row < rows; ++row) {
    std::string name;
    for (int count = roll.below(6); count > 0; --count) name += roll.pick(pieces);
    const bool quoted = name.find_first_of("\"\r\n" + delimiter) != std::string::npos;
    text += fmt::format("{1}{0}{2}{0}{1}{3}{4}", delimiter, row,
                        quoted ? '"' + replace_all(name, "\"", "\"\"") + '"' : name, surplus, line_end);
    expected.push_back(fmt::format("{0}|{1}|{0}.00", row, name.empty() ? "NULL" : name));
  }
  const auto columns = columns_named({"id int", "name nvarchar(40)", "price decimal(8,2)"});
  for (const std::size_t chunk_size : {std::size_t{16} + roll.below(100), std::size_t{5000}, mebibyte}) {
    CHECK((rows_of(text, columns, {.delimiter = delimiter}, chunk_size) == expected));
  }
}

TEST_CASE("The fast readers agree with the general one") {
  dice roll(60);
  const words types{"tinyint",          "int",   "bigint", "decimal(4,2)", "decimal(9,7)", "decimal(18,3)",
                    "decimal(38,20)",   "money", "float",  "date",         "datetime",     "datetime2(3)",
                    "datetimeoffset(2)"};
  const text_format format{.field_count = 1, .sources = {{0}}};
  for (int trial = 0; trial < 60'000; ++trial) {
    const auto columns = columns_named({"only " + roll.pick(types)});
    std::string text = roll.pick({"", "", "-"}) + roll.digits(roll.below(roll.one_in(3) ? 21 : 4));
    if (roll.one_in(2)) text += "." + roll.digits(roll.below(9));
    if (columns[0].type.is_temporal()) text = random_moment(roll);
    if (!text.empty() && roll.one_in(5)) {
      text[roll.below(text.size())] = roll.pick({"/", ":", "-", ".", "x", "\xB0"})[0];
    }
    if (text.empty()) continue;

    value slow;
    const bool is_sound = values::read_field(columns[0].type.is_number() ? text::undressed(text).text : text,
                                             columns[0].type, {}, slow) == values::text_fault::none;
    byte_buffer chunk;
    chunk.append(text + "\n123456789\n");
    const auto made = text::chunk_converter(chunk.view().substr(0, text.size() + 1), 1, format, columns)
                          .next_batch(mebibyte);
    value fast;
    if (made) made->columns[0].read(0, fast);
    if (made.has_value() != is_sound || (is_sound && fast != slow)) {
      FAIL(text << " as " << columns[0].type.name());
    }
  }
  SUCCEED();
}

TEST_CASE("Short lines for wide rows come in bounded batches") {
  const auto columns = columns_named({"a char(8000)", "b char(8000)"});
  const text_format format{.field_count = 2, .sources = {{0}, {1}}};
  byte_buffer chunk;
  for (int i = 0; i < 2000; ++i) chunk.append("a,b\n");
  text::chunk_converter converter(chunk.view(), 1, format, columns);
  std::size_t rows = 0;
  while (const auto made = converter.next_batch(mebibyte)) {
    CHECK(made->size() < 3 * mebibyte);
    rows += made->rows;
  }
  CHECK(rows == 2000);
}

TEST_CASE("The converter's fuzz target holds on random text") {
  dice roll(7);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string bytes{static_cast<char>(roll.below(256)), static_cast<char>(roll.below(256))};
    for (int parts = roll.below(40); parts > 0; --parts) {
      bytes += roll.pick({",", "|", "~", ";", "\n", "\r", "\"", "<>", "1", "2.5", "é", " ", "2024-01-02"});
    }
    REQUIRE_NOTHROW(fuzz_converter(bytes));
  }
}

TEST_CASE("A row of only blanks and delimiters is empty, whatever else its chunk holds") {
  CHECK(rows_of("1,a,2\n ,, \n", sales()) == words{"1|a|2.00"});
  CHECK(rows_of("1,\"a\",2\n ,, \n", sales()) == words{"1|a|2.00"});
}
