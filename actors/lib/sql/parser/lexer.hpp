#pragma once

#include <string>
#include <string_view>

#include "actors/lib/sql/parser/position.hpp"

namespace sixty::tsql {

enum class token_kind : std::uint8_t {
  end,
  /// A keyword or a bare name.
  word,
  /// In brackets or double quotes.
  quoted_name,
  variable,
  number,
  string,
  national_string,
  binary,
  symbol,
};

struct token {
  token_kind kind = token_kind::end;
  /// Without quotes, and with doubled ones made single.
  std::string text;
  position where;
  /// Of its first byte in the batch.
  std::size_t offset = 0;
};

class lexer {
 public:
  /// Throws unless `batch` is UTF-8.
  explicit lexer(std::string_view batch);
  token next();

 private:
  std::string_view advance(std::size_t size);
  void skip_blanks_and_comments();
  void skip_block_comment();
  std::string read_quoted(char closing);
  std::size_t number_size() const;
  std::size_t word_size() const;

  std::string_view batch_;
  std::string_view rest_;
  position here_;
};

/// No error quotes from such a batch.
/// Or a credential's secret, or a URL's signature.
bool mentions_password(std::string_view batch);
/// Throws if it is empty or too long.
void check_name(const token& read);
/// Whether a word can be a name only in brackets.
bool is_reserved(std::string_view word);

}  // namespace sixty::tsql
