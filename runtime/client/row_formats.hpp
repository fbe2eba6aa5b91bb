#pragma once

#include <fmt/core.h>

#include <cmath>

#include "actors/lib/text/formula_guard.hpp"
#include "runtime/client/cells.hpp"
#include "runtime/client/json.hpp"

// The formats that `protocol::write_rows` writes as text.
namespace sixty {

struct csv_style {
  char delimiter = ',';
  /// It has a byte order mark, all text is quoted, and none can run as a formula.
  bool is_for_spreadsheet = false;
};

using block = unsigned char __attribute__((vector_size(16)));

/// What both formats share. Each value is followed by a separator, which the end of its row takes back.
class separated_values {
 public:
  void integer(std::int64_t number) {
    put([&](char* to) { return values::write_decimal({number, 0}, to); });
  }

  byte_buffer written;

 protected:
  separated_values(char separator, bool is_spaced)
      : separator_(separator), separator_size_(is_spaced ? 2 : 1) {}

  char separator() const { return separator_; }

  void put(const auto& write, std::size_t most_size = protocol::most_plain_size + 2) {
    char* const end = write(written.extend(most_size + 2));
    end[0] = separator_;
    end[1] = ' ';
    written.resize(end + separator_size_ - written.data());
  }
  void put_real(double number) {
    put([&](char* to) { return fmt::format_to(to, "{}", number); });
  }
  void put_text(std::string_view text) {
    put([&](char* to) { return std::ranges::copy(text, to).out; }, text.size());
  }
  void end_row_with(char last) {
    written.resize(written.size() - separator_size_);
    written.push(last);
  }

  /// Copies the text, and says whether `is_special` holds for none of its bytes, which it is given 16 at a
  /// time.
  static bool copy_unless(std::string_view text, char* to, const auto& is_special) {
    const char* const from = text.data();
    const std::size_t size = text.size();
    // Its start and its end, which may overlap, repeated to fill a block.
    const auto ends = [&]<class Word>(Word) {
      std::array<Word, sizeof(block) / sizeof(Word)> words;
      const std::array both{sixty::load<Word>(from), sixty::load<Word>(from + size - sizeof(Word))};
      for (std::size_t i = 0; i < words.size(); ++i) words[i] = both[i % 2];
      store(to, 0, both[0]);
      store(to + size - sizeof(Word), 0, both[1]);
      return std::bit_cast<uint128>(is_special(std::bit_cast<block>(words))) == 0;
    };
    if (size < 2) return size == 0 || ends(std::uint8_t());
    if (size < 4) return ends(std::uint16_t());
    if (size < 8) return ends(std::uint32_t());
    if (size <= 16) return ends(std::uint64_t());
    uint128 found = 0;
    for (std::size_t next = 0; next < size; next += sizeof(block)) {
      const std::size_t at = std::min(next, size - sizeof(block));
      const auto bytes = sixty::load<block>(from + at);
      store(to + at, 0, bytes);
      found |= std::bit_cast<uint128>(is_special(bytes));
    }
    return found == 0;
  }

 private:
  char separator_;
  std::size_t separator_size_;
};

/// What it writes loads back as the same values: NULL is an empty field, and the empty string is quoted.
class csv_rows : public separated_values {
 public:
  explicit csv_rows(csv_style style = {})
      : separated_values(style.delimiter, false), guards_formulas_(style.is_for_spreadsheet) {}

  void clear() {
    written.resize(0);
    null_rows = 0;
  }
  void begin_row() {
    row_start_ = written.size();
    nulls_ = 0;
  }
  void end_row() {
    ends_in_null_row = nulls_ > 1 && written.size() - row_start_ == nulls_;
    null_rows += ends_in_null_row ? 1 : 0;
    end_row_with('\n');
  }
  void null() {
    ++nulls_;
    written.push(separator());
  }
  void real(double number) { put_real(number); }
  void plain(const auto& write) { put(write); }
  void text(std::string_view given) {
    const bool is_guarded = guards_formulas_ && text::needs_apostrophe(given);
    const auto needs_quotes = [delimiter = static_cast<std::uint8_t>(separator())](auto bytes) {
      return (bytes == delimiter) | (bytes == '"') | (bytes == '\r') | (bytes == '\n');
    };
    put(
        [&](char* to) {
          if (!given.empty() && !guards_formulas_ && copy_unless(given, to, needs_quotes))
            return to + given.size();
          *to++ = '"';
          if (is_guarded) *to++ = '\'';
          for (const char each : given) {
            if (each == '"') *to++ = each;
            *to++ = each;
          }
          *to = '"';
          return to + 1;
        },
        2 * given.size() + 3);
  }

  /// Those of several columns, all NULL.
  std::size_t null_rows = 0;
  bool ends_in_null_row = false;

 private:
  bool guards_formulas_;
  std::size_t row_start_ = 0;
  std::size_t nulls_ = 0;
};

/// The elements of an array of arrays, each with ", " before it.
class json_rows : public separated_values {
 public:
  json_rows() : separated_values(',', true) {}

  void clear() { written.resize(0); }
  void begin_row() { written.append(", ["); }
  void end_row() { end_row_with(']'); }
  void null() { put_text("null"); }
  void real(double number) { std::isfinite(number) ? put_real(number) : null(); }
  void plain(const auto& write) {
    put([&](char* to) {
      char* const end = write(to + 1);
      *to = *end = '"';
      return end + 1;
    });
  }
  void text(std::string_view given) {
    const auto needs_escape = [](auto bytes) { return (bytes < ' ') | (bytes == '"') | (bytes == '\\'); };
    const std::size_t start = written.size();
    bool is_plain = false;
    put(
        [&](char* to) {
          is_plain = copy_unless(given, to + 1, needs_escape);
          *to = to[given.size() + 1] = '"';
          return to + given.size() + 2;
        },
        given.size() + 2);
    if (is_plain) return;
    written.resize(start);
    put_text(to_json(std::string(given)));
  }
};

}  // namespace sixty
