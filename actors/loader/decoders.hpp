#pragma once

#include "actors/loader/byte_source.hpp"

namespace sixty {

/// Undoes gzip or zstd, which are known by their first bytes. A damaged or cut-off stream throws.
source_ptr decompressed(source_ptr source);

/// UTF-8 without a byte order mark. A mark names the encoding; without one it is `encoding`, any that ICU
/// knows. UTF-8 passes through unchecked, so that its faults can be reported by line.
source_ptr as_utf8(source_ptr source, const std::string& encoding);

}  // namespace sixty
