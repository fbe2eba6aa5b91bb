#include <catch2/catch.hpp>

#include "actors/lib/values/compare_text.hpp"
#include "actors/lib/values/hash.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/types/letters.hpp"
#include "tests/support/values.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

std::uint64_t hash_of(const char* type, const char* text) {
  return values::hash_value(value_of(text, type_named(type)), type_named(type));
}

std::string key_of(std::string_view text, std::string_view collation_name = default_collation_name) {
  std::string key;
  values::append_comparison_key(key, text, find_collation(collation_name).value());
  return key;
}

}  // namespace

// Stored rows lie where these hashes put them. If this test fails, the change would lose them to every join
// and lookup.
TEST_CASE("The distribution hash never changes") {
  const auto [type, text, hash] = GENERATE(table<const char*, const char*, const char*>({
      {"int", "7", "63cbe1e459320dd7"},
      {"bigint", "-1", "e4d971771b652c20"},
      {"decimal(9,2)", "-2.50", "cd9d25008faed8fc"},
      {"decimal(38,0)", "18446744073709551617", "8754844faa8ae9b4"},
      {"float", "0.5", "f456984dd1d8ce6d"},
      {"date", "2024-03-01", "15db1fb72721b7e5"},
      {"time", "00:00:01", "66b283624665469a"},
      {"varchar(9)", "Nut-7 ", "512a73902457668c"},
      {"nvarchar(9)", "Żółć Ω語", "33aaace4c2118655"},
      {"varbinary(9)", "00FF00", "a99b043a346c8bf3"},
      {"uniqueidentifier", "6F9619FF-8B86-D011-B42D-00C04FC964FF", "a04f868bf5f25a32"},
  }));
  CAPTURE(type, text);
  CHECK(fmt::format("{:016x}", hash_of(type, text)) == hash);
}

TEST_CASE("Hashes are combined and mapped to distributions in a way that never changes") {
  CHECK(values::distribution_of(hash_of("int", "7"), 60) == 24);
  CHECK(values::distribution_of(values::hash_value({}, type_named("int")), 60) == 26);
  CHECK(values::distribution_of(~0ULL, 60) == 60);
  CHECK(values::combine_hashes(0, 1) == 0xE220A8397B1DCDAEULL);
  std::string key;
  append_letter_key(key, "Àb 9-ß", false);
  CHECK(values::to_hex(key) == "4D4E014C2E5F5F");
}

TEST_CASE("Values that compare equal hash alike") {
  for (const char* type :
       {"tinyint", "smallint", "bigint", "decimal(9,2)", "decimal(38,20)", "money", "real", "float"}) {
    CHECK(hash_of(type, "7") == hash_of("int", "7"));
  }
  CHECK(hash_of("decimal(5,1)", "-2.5") == hash_of("money", "-2.50"));
  CHECK(hash_of("float", "-0.0") == hash_of("float", "0"));
  CHECK(hash_of("char(9)", "a") == hash_of("nvarchar(5)", "A  "));
  CHECK(hash_of("nvarchar(5)", "É") == hash_of("nvarchar(5)", "e\u0301"));
  CHECK(hash_of("binary(4)", "01") == hash_of("varbinary(9)", "0100"));
  CHECK(hash_of("date", "2024-03-01") == hash_of("datetime", "2024-03-01"));
  CHECK(hash_of("datetime2", "2024-03-01 10:00") == hash_of("datetimeoffset", "2024-03-01 12:00 +02:00"));
}

TEST_CASE("Comparison keys give dictionary order") {
  const std::vector<std::string> ordered{"",  " a", "!", "_",  "1", "a", "á", "a b", "ab",
                                         "B", "e",  "é", "ea", "f", "Z", "ω", "Я"};
  for (std::size_t i = 1; i < ordered.size(); ++i) {
    CAPTURE(ordered[i]);
    CHECK(key_of(ordered[i - 1]) < key_of(ordered[i]));
  }
  CHECK(key_of("ΟΔΟΣ") == key_of("οδος"));
  CHECK(key_of("ａ") == key_of("A"));
  CHECK(key_of("ａ", "Latin1_General_100_CI_AS_KS_WS") != key_of("a", "Latin1_General_100_CI_AS_KS_WS"));
  CHECK(key_of("a", "Latin1_General_CS_AS") < key_of("A", "Latin1_General_CS_AS"));
  CHECK(key_of("A", "Latin1_General_CS_AS") < key_of("b", "Latin1_General_CS_AS"));
  CHECK(key_of("Z", "Latin1_General_BIN2") < key_of("a", "Latin1_General_BIN2"));
  CHECK(key_of("é", "Latin1_General_CI_AI") == key_of("E", "Latin1_General_CI_AI"));
}
