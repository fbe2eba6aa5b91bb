// What is done to a block at a time has to agree with what is done to a record or a field at a time.
#include <hwy/targets.h>

#include <catch2/catch.hpp>

#include "actors/lib/text/column_guess.hpp"
#include "actors/lib/text/infer_table.hpp"
#include "actors/lib/text/row_blocks.hpp"
#include "actors/lib/text/totals_line.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"
#include "tests/support/values.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using namespace sixty::text;
using Catch::Contains;

namespace {

/// With and without vector instructions.
struct either_target {
  either_target() {
    hwy::DisableTargets(GENERATE(std::int64_t{0}, ~(HWY_SCALAR | HWY_EMU128 | HWY_STATIC_TARGET)));
  }
  ~either_target() { hwy::DisableTargets(0); }
};

byte_buffer with_slack(std::string_view text) {
  byte_buffer held;
  held.append(text);
  std::memset(held.data() + text.size(), '7', byte_buffer::slack);
  return held;
}

std::string quoted_rows(dice& roll, const std::string& row_end) {
  std::string text;
  for (int rows = roll.one_in(20) ? 3000 : roll.below(12); rows > 0; --rows) {
    for (int field = 0; field < 3; ++field) {
      const bool is_quoted = roll.one_in(2);
      text += is_quoted ? "\"" : "";
      for (int parts = roll.below(roll.one_in(30) ? 90 : 4); parts > 0; --parts) {
        text +=
            is_quoted ? roll.pick({"a", "é", "\"\"", ",", "\n", "\r\n", "\r"}) : roll.pick({"b", "é", "1"});
      }
      text += (is_quoted ? "\"" : "") + (field < 2 ? "," : row_end);
    }
  }
  return text;
}

std::string shown(const sampled_record& record) {
  return fmt::format("{}-{}: {}", record.line, record.last_line,
                     join(std::vector(record.fields.begin(), record.fields.begin() + 3), "|"));
}

std::string verdict_of(const totals_finder& totals) {
  return attempt([&] { totals.check_any(); }).value_or(error()).message;
}

std::string table_for(const std::string& text) {
  const scratch_folder folder;
  load_files files{{folder.write("file", text)}};
  std::string made;
  const auto fault = attempt([&] { made = infer_table(files, 60); });
  return fault ? fault->message : made;
}

}  // namespace

TEST_CASE("Block scans: quoted text is cut alike as a grid and as records") {
  const either_target target;
  dice roll(3);
  std::size_t quoted_grids = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    const text_format format{{",", roll.pick({"\n", "\r\n"})}, 3};
    std::string text = quoted_rows(roll, roll.one_in(4) ? "\r\n" : format.cut.row_end);
    if (!text.empty() && roll.one_in(2))
      text.insert(roll.below(text.size()), roll.pick({"\"", "\n", "\r", ",", "x"}));
    const byte_buffer held = with_slack(text);
    words expected;
    for_each_record({text}, format.cut, [&](const sampled_record& record) {
      if (record.is_sound && record.has_fields(3)) expected.push_back(shown(record));
      return true;
    });
    words found;
    for (row_blocks block(held.view(), 1, format); block.next();) {
      for (std::size_t row = 0; row < block.rows(); ++row) found.push_back(shown(block.record(row)));
    }
    CAPTURE(text.substr(0, 500));
    REQUIRE((found == expected));

    const std::string_view start = held.view().substr(0, roll.below(text.size() + 1));
    record_scanner records(start, format.cut, false);
    while (records.next_block()) {
    }
    REQUIRE(whole_records_length(start, format.cut) == records.consumed());
    record_scanner grids(held.view(), format.cut, true, 3);
    if (grids.next_block() && grids.grid().has_quotes) ++quoted_grids;
  }
  CHECK(quoted_grids > 500);
}

TEST_CASE("Block scans: a long text is UTF-8 just where a short one would be") {
  const either_target target;
  dice roll(4);
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string text;
    for (const std::size_t size = roll.below(140); text.size() < size;) {
      text += roll.pick({"a", "bc", "é", "語", "क", "서", "한", "😀", "\xF4\x8F\xBF\xBF"});
    }
    if (roll.one_in(2)) {
      text.insert(
          roll.one_in(3) ? text.size() : roll.below(text.size() + 1),
          roll.pick({"\x80", "\xC3", "\xC0\x80", "\xE0\x80\x80", "\xED\xA0\x80", "\xE8\xAA", "\xF0\x9F\x98",
                     "\xF0\x80\x80\x80", "\xF4\x90\x80\x80", "\xF8\x88\x80\x80\x80", "\xFF", "z"}));
    }
    if (is_long_utf8(text) != is_utf8(text)) FAIL(printable(text));
  }
  SUCCEED();
}

TEST_CASE("Block scans: a column's type is guessed alike") {
  dice roll(5);
  const std::vector<std::function<std::string()>> kinds{
      [&] { return std::to_string(roll.below(900) - 50); },
      [&] { return fmt::format("{}.{}", roll.below(90), roll.digits(1 + roll.below(2))); },
      [&] { return fmt::format("{},{}", roll.below(90), roll.digits(2)); },
      [&] { return "0." + roll.digits(17); },
      [&] { return fmt::format("2024-02-1{}", roll.below(10)); },
      [&] { return fmt::format("2024-02-10 10:00:0{}{}", roll.below(10), roll.pick({"", ".5"})); },
      [&] { return "2024-02-10T10:00:00" + roll.pick({"Z", "+02:00", " -03:30"}); },
      [&] { return std::string(roll.below(34), 'x'); }};
  const words oddities{"",
                       " ",
                       "NA",
                       "-1",
                       "007",
                       "+1",
                       "1.234",
                       "1,234",
                       "1.",
                       ".5",
                       "1e-5",
                       "1.5e300",
                       "1234567890",
                       "-",
                       "1234567890123456789",
                       "1.23456",
                       "0.123456789012345678",
                       "1 000",
                       "true",
                       "2024-02-30",
                       "2024-02-10 10:00:00.1234",
                       "2024-02-10 24:00:00",
                       "2024-02-10 10:00:00Z",
                       "2024-02-10 10:00:00+15:00",
                       "03/04/2024",
                       "10:00",
                       "é",
                       std::string(34, 'y')};
  for (int trial = 0; trial < 4000; ++trial) {
    const auto& usual = kinds[roll.below(kinds.size())];
    const auto mark = static_cast<decimal_mark>(roll.below(3));
    const std::string null_token = roll.pick({"", "", "NA", "-1"});
    std::vector<byte_buffer> held;
    std::vector<field_text> fields;
    column_guess singly(2);
    for (int row = 0; row < 60; ++row) {
      fields.push_back(
          {held.emplace_back(with_slack(roll.one_in(40) ? roll.pick(oddities) : usual())).view()});
      if (fields.back().text != null_token) singly.add(fields.back().text, mark);
    }
    column_guess together(2);
    together.add(fields, null_token, mark, false);
    const auto outcome = [](const column_guess& guess) {
      std::string type;
      const auto fault = attempt([&] { type = guess.type("c", true).name(); });
      return fmt::format("{} {} {} {}", fault ? fault->message : type, guess.text_type().name(),
                         guess.date_orders().size(), guess.spreads_evenly(60));
    };
    REQUIRE(outcome(together) == outcome(singly));
  }
}

TEST_CASE("Block scans: totals are found alike") {
  dice roll(6);
  const text_format format{{}, 3};
  std::size_t refusals = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string text;
    int cents = 0;
    const int rows = roll.one_in(10) ? 4000 : 1 + roll.below(9);
    const auto total = [&] {
      return fmt::format("{},,{}.{:02}\n", roll.pick({"Total", "", "Colgate Total", "all"}), cents / 100,
                         cents % 100);
    };
    for (int row = 0; row < rows; ++row) {
      const int next = roll.below(100'000);
      cents += next;
      text += fmt::format("{},2024-01-02,{}.{:02}\n", roll.pick({"ann", "\"b,o\"", "x1"}), next / 100,
                          next % 100);
      if (roll.one_in(3 * rows)) text += total();
    }
    if (roll.one_in(2)) text += roll.one_in(4) ? "a note,,\n" : total();
    totals_finder singly(format, true);
    for_each_record({text}, format.cut,
                    [&](const sampled_record& record) { return singly.add(record), true; });
    totals_finder together(format, true);
    const byte_buffer held = with_slack(text);
    for (row_blocks block(held.view(), 1, format); block.next();) together.add(block);
    REQUIRE(verdict_of(together) == verdict_of(singly));
    refusals += verdict_of(singly).empty() ? 0 : 1;
  }
  CHECK((refusals > 50 && refusals < 250));
}

TEST_CASE("Block scans: a new table heeds a row that is chunks away from the first") {
  const std::string rows =
      "n,price,day,note\n" + lines(60'000, [](int n) { return fmt::format("{},1.5,2024-01-02,\"a,b\"", n); });
  CHECK_THAT(table_for(rows), Contains("[n] int") && Contains("decimal(18,1)") && Contains("[day] date,") &&
                                  Contains("HASH([n])"));
  CHECK_THAT(table_for(rows + "007,1.2345,2024-01-02 10:00:00,é\n1,1,,\n"),
             Contains("[n] varchar(50)") && Contains("decimal(18,4)") && Contains("datetime2(0)") &&
                 Contains("[note] nvarchar(50)"));
  CHECK_THAT(table_for(rows + rows), Contains("line 60002 repeats the header"));
  CHECK_THAT(table_for(rows + "Total,90000,,\n"), Contains("line 60002") && Contains("looks like totals"));
}
