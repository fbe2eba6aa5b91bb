#include "actors/lib/sql/parser/lexer.hpp"

#include <algorithm>
#include <set>

#include "actors/lib/values/currency.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::tsql {
namespace {

constexpr std::size_t longest_name = 128;
constexpr std::string_view no_break_space = "\u00A0";

bool starts_word(char c) {
  return is_ascii_letter(c) || c == '_' || c == '#' || c == '@' || static_cast<unsigned char>(c) >= 0x80;
}

/// The size of the backslash and line break that `text` starts with, which a literal leaves out, or 0.
std::size_t continuation_size(std::string_view text) {
  if (text.starts_with("\\\r\n")) return 3;
  return text.starts_with("\\\n") ? 2 : 0;
}

std::string with_lines_joined(std::string_view text) {
  std::string joined;
  for (auto at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    const std::size_t skipped = continuation_size(text.substr(at));
    joined += text.substr(0, skipped > 0 ? at : at + 1);
    text.remove_prefix(at + std::max<std::size_t>(skipped, 1));
  }
  return joined.append(text);
}

/// The size of the currency symbol that `text` starts with, and of a sign after it, or 0.
std::size_t currency_size(std::string_view text) {
  const std::size_t size = values::currency_at(text).size();
  const bool has_sign = size > 0 && size < text.size() && (text[size] == '-' || text[size] == '+');
  return has_sign ? size + 1 : size;
}

std::size_t hex_size(std::string_view text) {
  std::size_t size = 0;
  while (true) {
    size = std::min(text.find_first_not_of("0123456789abcdefABCDEF", size), text.size());
    const std::size_t skipped = continuation_size(text.substr(size));
    if (skipped == 0) return size;
    size += skipped;
  }
}

}  // namespace

lexer::lexer(std::string_view batch) : batch_(batch), rest_(batch) {
  if (is_utf8(batch)) return;
  for (const auto line : split(batch, '\n')) {
    if (!is_utf8(line)) {
      fail_at(here_, errc::syntax, "This line is not UTF-8{}. Save the script as UTF-8.",
              mentions_password(batch) ? "" : ": " + quoted_excerpt(line));
    }
    ++here_.line;
  }
}

std::string_view lexer::advance(std::size_t size) {
  const std::string_view passed = rest_.substr(0, size);
  for (const char c : passed) {
    if (c == '\n') here_ = {here_.line + 1, 0};
    if ((c & 0xC0) != 0x80) ++here_.column;
  }
  rest_.remove_prefix(passed.size());
  return passed;
}

void lexer::skip_block_comment() {
  const position start = here_;
  std::size_t depth = 0;
  do {
    if (rest_.empty()) fail_at(start, errc::unclosed_comment, "Missing end comment mark '*/'.");
    const bool opens = rest_.starts_with("/*");
    const bool closes = rest_.starts_with("*/");
    depth = depth + (opens ? 1 : 0) - (closes ? 1 : 0);
    advance(opens || closes ? 2 : 1);
  } while (depth > 0);
}

void lexer::skip_blanks_and_comments() {
  while (!rest_.empty()) {
    if (rest_.starts_with("--")) {
      advance(rest_.find_first_of("\r\n"));
    } else if (rest_.starts_with("/*")) {
      skip_block_comment();
    } else if (rest_.starts_with(no_break_space)) {
      advance(no_break_space.size());
    } else if (static_cast<unsigned char>(rest_[0]) <= ' ') {
      advance(1);
    } else {
      return;
    }
  }
}

std::string lexer::read_quoted(char closing) {
  const position start = here_;
  std::string text;
  advance(1);
  while (true) {
    const auto end = rest_.find(closing);
    if (end == std::string_view::npos) {
      fail_at(start, errc::unclosed_quote, "Unclosed quotation mark{}.",
              mentions_password(batch_) ? "" : " before " + quoted_excerpt(rest_));
    }
    text += closing == ']' ? std::string(advance(end)) : with_lines_joined(advance(end));
    advance(1);
    if (!rest_.starts_with(closing)) return text;
    text += advance(1);
  }
}

std::size_t lexer::number_size() const {
  std::size_t size = currency_size(rest_);
  const auto skip = [&](std::string_view characters, std::size_t most) {
    const std::size_t start = size;
    while (size < rest_.size() && size - start < most &&
           characters.find(rest_[size]) != std::string_view::npos) {
      ++size;
    }
    return size > start;
  };
  constexpr std::string_view digits = "0123456789";
  skip(digits, rest_.size());
  if (skip(".", 1)) skip(digits, rest_.size());
  const std::size_t mantissa_size = size;
  if (!skip("eE", 1)) return size;
  skip("+-", 1);
  return skip(digits, rest_.size()) ? size : mantissa_size;
}

std::size_t lexer::word_size() const {
  std::size_t size = 0;
  while (size < rest_.size() && (starts_word(rest_[size]) || is_digit(rest_[size]) || rest_[size] == '$') &&
         !rest_.substr(size).starts_with(no_break_space)) {
    ++size;
  }
  return size;
}

token lexer::next() {
  skip_blanks_and_comments();
  token read{.where = here_, .offset = batch_.size() - rest_.size()};
  const auto make = [&](token_kind kind, std::string_view text) {
    return token{kind, std::string(text), read.where, read.offset};
  };
  if (rest_.empty()) return read;
  const char first = rest_[0];
  const char second = rest_.size() > 1 ? rest_[1] : '\0';
  if (first == '\'') return make(token_kind::string, read_quoted('\''));
  if (ascii_lower(first) == 'n' && second == '\'') {
    advance(1);
    return make(token_kind::national_string, read_quoted('\''));
  }
  if (first == '0' && ascii_lower(second) == 'x') {
    advance(2);
    return make(token_kind::binary, with_lines_joined(advance(hex_size(rest_))));
  }
  const std::string_view amount = rest_.substr(currency_size(rest_));
  if (const std::size_t point = amount.starts_with('.') ? 1 : 0;
      amount.size() > point && is_digit(amount[point])) {
    return make(token_kind::number, advance(number_size()));
  }
  if (first == '[' || first == '"') {
    return make(token_kind::quoted_name, read_quoted(first == '[' ? ']' : '"'));
  }
  if (starts_word(first)) {
    read = make(first == '@' ? token_kind::variable : token_kind::word, advance(word_size()));
  } else {
    static const std::set<std::string_view> pairs{"<=", ">=", "<>", "!=", "!<", "!>", "::"};
    return make(token_kind::symbol, advance(pairs.contains(rest_.substr(0, 2)) ? 2 : 1));
  }
  check_name(read);
  return read;
}

bool mentions_password(std::string_view batch) {
  const auto find = [](std::string_view text, std::string_view word) {
    return std::ranges::search(text, word, {}, [](char c) { return ascii_lower(c); });
  };
  // A table or a column may well be called secret, but is then followed by no text.
  for (auto found = find(batch, "secret"); !found.empty();
       found = find({found.end(), batch.end()}, "secret")) {
    if (trim({found.end(), batch.end()}).find_first_of("='") == 0) return true;
  }
  return !find(batch, "password").empty() || !find(batch, "sig=").empty();
}

void check_name(const token& read) {
  if (read.text.empty()) {
    fail_at(read.where, errc::syntax, "A name cannot be empty. Text goes in single quotes.");
  }
  if (text_length(read.text) > longest_name) {
    fail_at(read.where, errc::name_too_long, "The name {} is too long. The limit is {} characters.",
            quoted_excerpt(read.text), longest_name);
  }
}

bool is_reserved(std::string_view word) {
  static const auto reserved = [] {
    const auto words = split(
        "add all alter and any as asc authorization backup begin between break by case check close clustered "
        "collate "
        "column commit constraint continue convert create cross current_timestamp current_user database dbcc "
        "deallocate "
        "declare default delete deny desc distinct drop else end escape except exec execute exists fetch for "
        "foreign "
        "from full function goto grant group having identity if in index inner insert intersect into is join "
        "kill left "
        "like merge nonclustered not null of on open option or order outer over percent pivot primary print "
        "proc "
        "procedure raiserror references restore return revert revoke right rollback save schema select "
        "session_user set "
        "some system_user table tablesample then top tran transaction truncate union unique unpivot update "
        "use values "
        "view waitfor when where while with",
        ' ');
    return std::set(words.begin(), words.end());
  }();
  return reserved.contains(ascii_lower(word));
}

}  // namespace sixty::tsql
