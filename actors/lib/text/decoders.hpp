#pragma once

#include "actors/lib/text/byte_source.hpp"
#include "actors/lib/values/from_text.hpp"

namespace sixty::text {

/// Undoes gzip or zstd, which are known by their first bytes. A damaged or cut-off stream throws.
source_ptr decompressed(source_ptr source);

/// UTF-8 without a byte order mark. A mark names the encoding; without one it is `encoding`, any that ICU
/// knows. UTF-8 passes through unchecked, so that its faults can be reported by line.
/// UTF-16 and UTF-32 that name no byte order take the one that the text shows. `rules` words the advice.
source_ptr as_utf8(source_ptr source, const std::string& encoding, loader_rules rules = loader_rules::sixty);

/// Throws if the start of a decoded file is plainly something else.
void check_is_text(std::string_view sample, loader_rules rules);

}  // namespace sixty::text
