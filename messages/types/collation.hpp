#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "messages/base/fields.hpp"
#include "messages/types/names.hpp"

namespace sixty {

/// Which differences between two texts count. Trailing blanks never do.
struct collation {
  static constexpr std::uint8_t accents = 1;
  static constexpr std::uint8_t letter_case = 2;
  static constexpr std::uint8_t kana = 4;
  static constexpr std::uint8_t width = 8;
  static constexpr std::uint8_t code_points = 16;
  /// Windows' order for Unicode. Without it, text is ordered as the bytes of code page 1252 are.
  static constexpr std::uint8_t word_sort = 32;
  /// Neither changes a comparison. With _SC, functions count a surrogate pair as one character. With _UTF8, a
  /// varchar's bytes are UTF-8 too.
  static constexpr std::uint8_t whole_pairs = 64;
  static constexpr std::uint8_t utf8 = 128;

  std::uint8_t counts = accents;

  bool tells(std::uint8_t difference) const { return (counts & difference) != 0; }
  /// What texts are compared by. nchar and nvarchar have Windows' order even under a SQL_ collation.
  collation for_text(bool is_national) const {
    return {static_cast<std::uint8_t>((counts & ~(whole_pairs | utf8)) | (is_national ? word_sort : 0))};
  }
  bool operator==(const collation&) const = default;
  SIXTY_FIELDS(counts)
};

inline constexpr std::string_view default_collation_name = "SQL_Latin1_General_CP1_CI_AS";

/// Knows the Latin1_General family, with and without the SQL_ prefix.
std::optional<collation> find_collation(std::string_view name);
std::string name_of(collation rules);

}  // namespace sixty
