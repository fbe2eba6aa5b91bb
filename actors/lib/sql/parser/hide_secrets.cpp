#include "actors/lib/sql/parser/hide_secrets.hpp"

#include <algorithm>

#include "actors/lib/sql/parser/lexer.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::tsql {
namespace {

constexpr std::string_view mask = "'***'";

}  // namespace

bool may_hold_secret(std::string_view text) {
  const auto has = [&](std::string_view word) {
    return !std::ranges::search(text, word, {}, [](char c) { return ascii_lower(c); }).empty();
  };
  // A URL can have one in its query, and before its host.
  return mentions_password(text) || text.find_first_of("?@", text.find("://")) != std::string_view::npos ||
         has("secret") || has("credential") || has("accountkey");
}

std::string without_texts(std::string_view batch) {
  std::string kept;
  const auto fault = attempt([&] {
    lexer reader(batch);
    bool follows_keyword = false;
    bool is_setting = false;
    for (token last = reader.next(); last.kind != token_kind::end;) {
      token next = reader.next();
      const bool is_hidden = is_setting || last.kind == token_kind::string ||
                             last.kind == token_kind::national_string ||
                             (follows_keyword && last.kind == token_kind::quoted_name);
      kept += is_hidden ? std::string(mask) + " "
                        : std::string(batch.substr(last.offset, next.offset - last.offset));
      is_setting = follows_keyword && last.text == "=";
      follows_keyword = same_word(last.text, "PASSWORD") || same_word(last.text, "OLD_PASSWORD") ||
                        same_word(last.text, "SECRET");
      last = std::move(next);
    }
  });
  return fault ? kept + std::string(mask) : std::string(trim(kept));
}

bool has_hidden_text(std::string_view kept) { return kept.find(mask) != std::string_view::npos; }

std::string without_secrets(std::string_view batch, std::size_t most_characters) {
  const std::string_view start = text_prefix(trim(batch), most_characters);
  return may_hold_secret(batch) ? without_texts(start) : std::string(start);
}

}  // namespace sixty::tsql
