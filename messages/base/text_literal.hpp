#pragma once

#include "messages/base/words.hpp"

namespace sixty {

/// As T-SQL, whatever it holds.
inline std::string text_literal(std::string_view text) {
  // A literal drops a backslash together with the line break after it, so such a pair is put between the two.
  const std::string kept = replace_all(replace_all(text, "\\\n", "\\\\\n\n"), "\\\r\n", "\\\\\n\r\n");
  return "N'" + replace_all(kept, "'", "''") + "'";
}

}  // namespace sixty
