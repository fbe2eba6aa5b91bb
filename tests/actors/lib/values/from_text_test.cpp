#include <catch2/catch.hpp>

#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/to_text.hpp"
#include "tests/support/values.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("A field is read as people spell it") {
  const auto [type, text, shown] = GENERATE(table<const char*, const char*, const char*>({
      {"int", " +42 ", "42"},
      {"int", "-2147483648", "-2147483648"},
      {"int", "7.00", "7"},
      {"int", "1e3", "1000"},
      {"int", "1,234,567", "1234567"},
      {"bit", "TRUE", "1"},
      {"decimal(5,2)", "00012.5", "12.50"},
      {"decimal(5,2)", "-.005", "-0.01"},
      {"decimal(9,2)", "1,234.56", "1234.56"},
      {"decimal(38,38)", "0.99999999999999999999999999999999999999",
       "0.99999999999999999999999999999999999999"},
      {"money", "-922337203685477.5808", "-922337203685477.5808"},
      {"money", "$5", "5.0000"},
      {"real", "0.1", "0.1"},
      {"float", "-1.5E-300", "-1.5e-300"},
      {"date", "20240229", "2024-02-29"},
      {"date", "13/04/2024", "2024-04-13"},
      {"date", "4-Mar-10", "2010-03-04"},
      {"date", "September 4, 2010", "2010-09-04"},
      {"date", "2024-03-01 00:00:00", "2024-03-01"},
      {"time(3)", "1:05:09.1235 PM", "13:05:09.124"},
      {"datetime", "2024-01-01 23:59:59.999", "2024-01-02 00:00:00.000"},
      {"datetime", "2024-01-01T10:00:00.002Z", "2024-01-01 10:00:00.003"},
      {"datetime", "2024-01-01 10:00:00.005", "2024-01-01 10:00:00.007"},
      {"smalldatetime", "2024-01-01 10:00:29.998", "2024-01-01 10:00:00"},
      {"smalldatetime", "2024-01-01 10:00:29.999", "2024-01-01 10:01:00"},
      {"datetime2", "0001-01-01 00:00:00.0000001", "0001-01-01 00:00:00.0000001"},
      {"datetimeoffset(0)", "2024-03-01 01:00 -05:30", "2024-03-01 01:00:00 -05:30"},
      {"nchar(3)", "é", "é  "},
      {"varchar(2)", "ab   ", "ab"},
      {"binary(3)", "0x1f", "0x1F0000"},
      {"uniqueidentifier", "{6f9619ff-8b86-d011-b42d-00c04fc964ff}", "6F9619FF-8B86-D011-B42D-00C04FC964FF"},
  }));
  CAPTURE(type, text);
  CHECK(values::to_text(value_of(text, type_named(type)), type_named(type)) == shown);
}

TEST_CASE("A field is refused rather than cut or guessed at") {
  using enum values::text_fault;
  const auto [type, text, fault] = GENERATE(table<const char*, const char*, values::text_fault>({
      {"int", "2147483648", out_of_range},
      {"tinyint", "-1", out_of_range},
      {"bit", "2", out_of_range},
      {"int", "1.5", drops_fraction},
      {"int", "1,234", ambiguous_number},
      {"int", "1.000", ambiguous_number},
      {"int", "0x10", malformed},
      {"int", "-", malformed},
      {"decimal(5,2)", "999.995", out_of_range},
      {"decimal(38,0)", "100000000000000000000000000000000000000", out_of_range},
      {"float", "NaN", malformed},
      {"real", "1e39", out_of_range},
      {"date", "03/04/2024", ambiguous_date},
      {"date", "13/04/24", ambiguous_date},
      {"date", "2023-02-29", malformed},
      {"date", "2024-03-01 10:00", drops_time},
      {"time", "2024-03-01 10:00", drops_date},
      {"datetime", "10:00", malformed},
      {"datetime", "1752-12-31", out_of_range},
      {"datetime2", "2024-03-01 10:00+02:00", drops_offset},
      {"datetime2", "2024-03-01 24:00", malformed},
      {"nvarchar(1)", "😀", too_long},
      {"varchar(9)", "caf\xE9", not_utf8},
      {"varbinary(1)", "0102", too_long},
  }));
  CAPTURE(type, text);
  value read;
  CHECK(values::read_field(text, type_named(type), {}, read) == fault);
}

TEST_CASE("A named date order and decimal mark settle what is ambiguous") {
  const auto shown = [](std::string_view text, const char* type, spelling rules) {
    value read;
    return values::read_field(text, type_named(type), rules, read) == values::text_fault::none
               ? values::to_text(read, type_named(type))
               : "refused";
  };
  CHECK(shown("03/04/05", "date", {date_order::dmy}) == "2005-04-03");
  CHECK(shown("03/04/05", "date", {date_order::mdy}) == "2005-03-04");
  CHECK(shown("03/04/05", "date", {date_order::ymd}) == "2003-04-05");
  CHECK(shown("2024-03-04", "date", {date_order::dmy}) == "2024-03-04");
  CHECK(shown("2024-12-31 23:59:59.999999999", "datetime2(3)", {.rules = loader_rules::copy_into}) ==
        "2024-12-31 23:59:59.999");
  CHECK(shown("1,234", "decimal(9,3)", {.decimals = decimal_mark::comma}) == "1.234");
  CHECK(shown("1,234", "decimal(9,3)", {.decimals = decimal_mark::point}) == "1234.000");
  CHECK(shown("1.234,5", "float", {.decimals = decimal_mark::comma}) == "1234.5");
  CHECK(shown("1.5", "float", {.decimals = decimal_mark::comma}) == "refused");
}

TEST_CASE("Our calendar agrees with the standard library's on every day") {
  int mismatches = 0;
  for (std::int32_t day = values::to_days({1, 1, 1}); day <= values::to_days({9999, 12, 31}); ++day) {
    const values::civil_date date = values::moment{values::days_to_ticks(day)}.date();
    mismatches += values::is_valid(date) && values::to_days(date) == day ? 0 : 1;
  }
  CHECK(mismatches == 0);
  CHECK(values::days_to_ticks(values::to_days({1, 1, 1})) == 0);
}
