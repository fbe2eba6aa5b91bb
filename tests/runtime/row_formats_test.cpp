#include "runtime/client/row_formats.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "messages/base/words.hpp"
#include "runtime/cli/result_printer.hpp"

using namespace sixty;

TEST_CASE("A character that needs quotes or an escape is found at any place of a text") {
  for (const char special : {',', '"', '\n', '\r', '\\', '\x01', 'b'}) {
    for (std::size_t size = 1; size < 50; ++size) {
      for (std::size_t place = 0; place < size; ++place) {
        std::string text(size, 'a');
        text[place] = special;
        csv_rows csv;
        csv.text(text);
        const bool is_quoted = std::string_view(",\"\n\r").find(special) != std::string_view::npos;
        REQUIRE(csv.written.view() ==
                (is_quoted ? '"' + replace_all(text, "\"", "\"\"") + "\"," : text + ","));
        json_rows json;
        json.text(text);
        REQUIRE(json.written.view() == nlohmann::json(text).dump() + ", ");
      }
    }
  }
}

TEST_CASE("Decimals are written alike on either side of eight digits") {
  for (std::int64_t size = 1; size < 1'000'000'000'000; size *= 10) {
    for (const std::int64_t units : {size - 1, size, size + 1, size * 4 / 3, -size, 1 - size}) {
      for (int scale = 0; scale < 10; ++scale) {
        std::string digits = fmt::format("{:0{}}", std::abs(units), scale + 1);
        if (scale > 0) digits.insert(digits.size() - scale, ".");
        REQUIRE(values::to_string(values::decimal{units, scale}) == (units < 0 ? "-" : "") + digits);
      }
    }
  }
}

TEST_CASE("Batches that are spelled on several threads are printed in their order") {
  const std::vector types{sql_type::of(type_id::bigint)};
  std::string printed;
  std::string expected = "n\n";
  const auto printer =
      cli::make_printer(cli::output_format::csv, [&](std::string_view text) { printed += text; });
  printer->begin_result({{"n", "bigint"}});
  for (int next = 0; const int rows : {90'000, 9'000, 9'000, 3, 50'000, 9'000, 9'000, 9'000, 9'000, 9'000}) {
    auto builders = builders_for(types);
    for (int i = 0; i < rows; ++i, ++next) {
      builders[0].append(value::of_exact(next));
      expected += std::to_string(next) + "\n";
    }
    printer->for_columns()->add_columns({types, finish_batch(std::move(builders))});
  }
  printer->end_batch(std::nullopt);
  CHECK((printed == expected));
}

TEST_CASE("A table takes its widths from its first rows, however they come") {
  const std::vector types{sql_type::of(type_id::bigint), sql_type::sized(type_id::nvarchar, 20),
                          sql_type::of(type_id::date)};
  const auto rows_of = [&](std::size_t count, int number, const char* text) {
    return result_rows{
        types, batch_of(types, std::vector(count, std::vector{value::of_exact(number), value::of_bytes(text),
                                                              value()}))};
  };
  std::string printed;
  const auto printer =
      cli::make_printer(cli::output_format::table, [&](std::string_view text) { printed += text; });
  printer->begin_result({{"n", "bigint"}, {"word", "nvarchar(20)"}, {"day", "date"}});
  printer->add_rows({{std::int64_t{1}, "日本語", "2024-03-01"}});
  printer->for_columns()->add_columns(rows_of(1000, -20, "a\tb"));
  printer->for_columns()->add_columns(rows_of(20'000, 7, "é"));
  printer->for_columns()->add_columns(rows_of(1, 12345, "too long\x7F"));
  printer->end_batch(std::nullopt);
  std::string expected = "  n  word    day\n---  ------  ----------\n  1  日本語  2024-03-01\n";
  for (int i = 0; i < 21'000; ++i) expected += i < 1000 ? "-20  a\\tb    NULL\n" : "  7  é       NULL\n";
  CHECK((printed == expected + "12345  too long\\x7F  NULL\n(21,002 rows)\n"));
}
