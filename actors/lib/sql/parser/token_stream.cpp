#include "actors/lib/sql/parser/token_stream.hpp"

#include <algorithm>
#include <charconv>

#include "actors/lib/sql/parser/empty_parts.hpp"
#include "actors/lib/sql/parser/missing_features.hpp"
#include "actors/lib/sql/parser/stop_if_cancelled.hpp"
#include "messages/base/words.hpp"
#include "messages/types/collation.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::tsql {

const token& token_stream::peek(std::size_t ahead) {
  while (ahead_.size() <= ahead) {
    stop_if_cancelled(cancel);
    token& next = ahead_.emplace_back(lexer_.next());
    if (next.kind != token_kind::quoted_name) continue;
    if (!quotes_names && batch_[next.offset] == '"') {
      next.kind = token_kind::string;
      ++texts_in_double_quotes;
    } else {
      check_name(next);
    }
  }
  return ahead_[ahead];
}

token token_stream::take() {
  peek();
  token taken = std::move(ahead_.front());
  ahead_.pop_front();
  return taken;
}

bool token_stream::at(std::string_view text, std::size_t ahead) {
  const token& next = peek(ahead);
  const std::size_t size = next.text.size();
  if ((next.kind != token_kind::word && next.kind != token_kind::symbol) || size > text.size() ||
      (size < text.size() && text[size] != ' ') || !same_word(next.text, text.substr(0, size))) {
    return false;
  }
  return size == text.size() || at(text.substr(size + 1), ahead + 1);
}

bool token_stream::at_any(std::initializer_list<std::string_view> texts, std::size_t ahead) {
  return std::ranges::any_of(texts, [&](auto text) { return at(text, ahead); });
}

bool token_stream::accept(std::string_view text) {
  if (!at(text)) return false;
  ahead_.erase(ahead_.begin(), ahead_.begin() + std::ranges::count(text, ' ') + 1);
  return true;
}

void token_stream::expect(std::string_view text) {
  if (!accept(text)) fail_syntax(is_ascii_letter(text[0]) ? std::string(text) : fmt::format("'{}'", text));
}

void token_stream::refuse(std::initializer_list<std::string_view> texts) {
  for (const auto text : texts) {
    if (!at(text)) continue;
    refuse_missing_name(text, where());
    fail_unsupported(where(), text);
  }
}

void token_stream::note_if_at(std::initializer_list<std::string_view> texts) {
  for (const auto text : texts) {
    if (at(text)) note_extension(where(), std::string(trim(text, " (")));
  }
}

bool token_stream::at_name(std::size_t ahead) {
  const token& next = peek(ahead);
  return next.kind == token_kind::quoted_name || (next.kind == token_kind::word && !is_reserved(next.text));
}

bool token_stream::at_string() {
  return peek().kind == token_kind::string || peek().kind == token_kind::national_string;
}

bool token_stream::at_unreserved_statement() {
  if (at("EXPLAIN"))
    return at_any({"WITH_RECOMMENDATIONS", "SELECT", "WITH", "INSERT", "UPDATE", "DELETE", "MERGE", "CREATE"},
                  1);
  // The last is a label.
  return at_any({"RENAME OBJECT", "COPY INTO"}) ||
         (at("THROW") && (peek(1).kind == token_kind::number || peek(1).kind == token_kind::variable)) ||
         at(":", 1);
}

std::vector<identifier> token_stream::take_names() {
  return parenthesized_list(*this, [&] { return take_name(); });
}

std::string token_stream::text_since(std::size_t offset) {
  return std::string(trim(batch_.substr(offset, peek().offset - offset)));
}

identifier token_stream::take_name() {
  if (!at_name()) {
    fail_syntax(peek().kind == token_kind::word ? "a name; a keyword needs [brackets] to be one" : "a name");
  }
  token name = take();
  return {std::move(name.text), name.where};
}

dotted_name token_stream::take_dotted_name() {
  dotted_name name{.where = where()};
  name.parts.push_back(at(".") ? "" : take_name().text);
  while (at(".") && !at("*", 1) && name.parts.size() < 4) {
    take();
    name.parts.push_back(at(".") ? "" : take_name().text);
  }
  if (name.parts.back().empty()) fail_syntax("a name");
  return without_empty_start(std::move(name));
}

std::int64_t token_stream::take_integer() {
  const std::string& text = peek().text;
  std::int64_t number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (peek().kind != token_kind::number || fault != std::errc() || end != text.data() + text.size()) {
    fail_syntax("a whole number");
  }
  take();
  return number;
}

std::int64_t token_stream::take_signed_integer() {
  return !accept("+") && accept("-") ? -take_integer() : take_integer();
}

std::string token_stream::take_variable() {
  if (peek().kind != token_kind::variable) fail_syntax("a variable");
  if (!variables.contains(name_key(peek().text))) {
    fail_at(where(), errc::unknown_variable, "Must declare the scalar variable \"{}\".", peek().text);
  }
  return take().text;
}

dotted_name token_stream::take_table_name() {
  if (peek().kind != token_kind::variable) return take_dotted_name();
  token name = take();
  if (!table_variables.contains(name_key(name.text)))
    fail_at(name.where, errc::unknown_table_variable, "Must declare the table variable \"{}\".", name.text);
  return variable_table(std::move(name.text), name.where);
}

void token_stream::fail_syntax(std::string_view expected) {
  if (peek().kind == token_kind::end) {
    fail_at(where(), errc::syntax, "Incorrect syntax: the batch ends early. Expected {}.", expected);
  }
  fail_at(where(), errc::syntax, "Incorrect syntax {}. Expected {}.",
          mentions_password(batch_) ? "here" : "near " + quoted_excerpt(peek().text), expected);
}

token_stream::nesting::nesting(token_stream& tokens) : tokens_(tokens) {
  if (++tokens_.depth_ > max_nesting) fail_too_deep(tokens_.where());
}

void fail_too_deep(position where) {
  fail_at(where, errc::nesting_too_deep,
          "The statement is nested more than {} levels deep. Break it into smaller ones.", max_nesting);
}

}  // namespace sixty::tsql
