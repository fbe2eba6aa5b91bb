#pragma once

#include <cstddef>
#include <cstdint>

/// Aborts on a fault.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(
    const std::uint8_t* data, std::size_t size);  // NOLINT(readability-identifier-naming): libFuzzer's name.
