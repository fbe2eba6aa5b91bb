#include <catch2/catch.hpp>

#include "runtime/client/json.hpp"

using namespace sixty;

TEST_CASE("A whole float travels as a float, and is printed with its own sign") {
  const auto [number, shown] = GENERATE(table<double, const char*>({{3, "3"},
                                                                    {-0.0, "0"},
                                                                    {1e19, "1e+19"},
                                                                    {0x1p63, "9.223372036854776e+18"},
                                                                    {0x1p64, "1.8446744073709552e+19"}}));
  const std::vector types{sql_type::of(type_id::float_)};
  const shared_bytes packed = protocol::pack_values({types, batch_of(types, {{value::of_real(number)}})});
  const protocol::cell read =
      std::get<protocol::row_values>(protocol::unpack<protocol::reply>(packed)).rows.at(0).at(0);
  CHECK(read == protocol::cell(number));
  CHECK(to_json(read) == shown);
}
