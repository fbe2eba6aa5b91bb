#pragma once

#include <optional>

#include "actors/lib/values/plain_values.hpp"

// Like the readers of plain_values.hpp, these need slack after a field, and only decline what they cannot
// read.
namespace sixty::text {

/// Perhaps a minus, then digits, and perhaps a decimal mark and more digits.
struct plain_number {
  const char* digits = nullptr;
  std::size_t whole_digits = 0;
  std::size_t places = 0;
};

/// How many of the first `size` characters are digits, before any other.
inline std::size_t count_digits(const char* text, std::size_t size) {
  for (std::size_t count = 0;; count += 8) {
    const std::uint64_t bytes = load<std::uint64_t>(text + count) ^ '0' * values::each_byte;
    const std::uint64_t others = ((bytes + 0x76 * values::each_byte) | bytes) & 0x80 * values::each_byte;
    if (others != 0 || count + 8 >= size) return std::min(size, count + std::countr_zero(others) / 8);
  }
}

[[gnu::always_inline]] inline std::optional<plain_number> read_plain_number(std::string_view field,
                                                                            char mark) {
  const std::size_t sign = field.starts_with('-') ? 1 : 0;
  const char* digits = field.data() + sign;
  const std::size_t size = field.size() - sign;
  const std::size_t whole = count_digits(digits, size);
  if (whole == 0) return std::nullopt;
  if (whole == size) return plain_number{digits, whole};
  const std::size_t places = size - whole - 1;
  if (digits[whole] != mark || places == 0 || count_digits(digits + whole + 1, places) != places) {
    return std::nullopt;
  }
  return plain_number{digits, whole, places};
}

/// An ISO date and time, which may end in Z or in an offset such as +02:00.
inline std::optional<values::moment> read_plain_moment(std::string_view field) {
  constexpr std::size_t shortest = 19;
  constexpr std::size_t offset_size = 6;
  if (field.size() < shortest) return std::nullopt;
  values::moment when;
  const char* offset = field.data() + field.size() - offset_size;
  if (field.back() == 'Z') {
    field.remove_suffix(1);
  } else if (*offset == '+' || *offset == '-') {
    std::uint64_t hours = 0;
    std::uint64_t minutes = 0;
    if (!values::read_digits(offset + 1, 2, hours) || offset[3] != ':' ||
        !values::read_digits(offset + 4, 2, minutes) || minutes >= 60 || hours >= 14) {
      return std::nullopt;
    }
    when.offset_minutes = static_cast<int>(hours * 60 + minutes) * (*offset == '-' ? -1 : 1);
    field.remove_suffix(offset_size + (offset[-1] == ' ' ? 1 : 0));
  }
  return values::read_iso_moment(field, when.ticks) ? std::optional(when) : std::nullopt;
}

}  // namespace sixty::text
