#include "tests/fuzz/targets.hpp"

#include <array>

// The first byte chooses the target.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace sixty::test;
  constexpr std::array targets{fuzz_converter, fuzz_tds, fuzz_wire, fuzz_tsql, fuzz_parquet};
  if (size > 0) targets.at(data[0] % targets.size())({reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
