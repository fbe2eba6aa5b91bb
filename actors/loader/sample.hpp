#pragma once

#include "messages/text_format.hpp"

namespace sixty {

inline constexpr std::size_t most_title_lines = 10;

struct sampled_record {
  std::vector<std::string> fields;
  /// The offset of what follows it.
  std::size_t end = 0;

  bool has_fields(std::size_t count) const {
    return fields.size() == count || (fields.size() == count + 1 && fields.back().empty());
  }
};

/// The first thousand records that are not blank or empty.
std::vector<sampled_record> sample_records(std::string_view sample, bool is_whole_file, const dialect& cut);

}  // namespace sixty
