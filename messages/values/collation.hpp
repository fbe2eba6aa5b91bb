#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "messages/base/fields.hpp"

namespace sixty {

/// Which differences between two texts count. Trailing blanks never do.
struct collation {
  static constexpr std::uint8_t accents = 1;
  static constexpr std::uint8_t letter_case = 2;
  static constexpr std::uint8_t kana = 4;
  static constexpr std::uint8_t width = 8;
  static constexpr std::uint8_t code_points = 16;

  std::uint8_t counts = accents;

  bool tells(std::uint8_t difference) const { return (counts & difference) != 0; }
  bool operator==(const collation&) const = default;
  SIXTY_FIELDS(counts)
};

inline constexpr std::string_view default_collation_name = "SQL_Latin1_General_CP1_CI_AS";
/// Texts that are equal under any collation are equal under this one, so the distribution hash uses it.
inline constexpr collation weakest_collation{0};

/// Knows the Latin1_General family, with and without the SQL_ prefix.
std::optional<collation> find_collation(std::string_view name);
std::string name_of(collation rules);

/// Appends bytes that compare, with memcmp, as `text` does under `rules`: punctuation, digits, then letters,
/// each accented one beside its base letter. The weakest collation's keys are part of the stored format.
void append_comparison_key(std::string& key, std::string_view text, collation rules);
/// Here a blank counts like any other.
bool same_character(char32_t left, char32_t right, collation rules);

/// The key under which names of objects and columns are the same name.
std::string name_key(std::string_view name);
bool same_name(std::string_view left, std::string_view right);

/// The text in upper case that has this key under a case-blind collation, if it is all ASCII.
std::optional<std::string> ascii_with_key(std::string_view key);

}  // namespace sixty
