#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

// Each aborts on a fault.
namespace sixty::test {

void fuzz_converter(std::string_view bytes);
void fuzz_parquet(std::string_view bytes);
void fuzz_tds(std::string_view bytes);
void fuzz_tsql(std::string_view bytes);
void fuzz_wire(std::string_view bytes);

}  // namespace sixty::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
