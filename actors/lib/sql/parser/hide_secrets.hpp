#pragma once

#include <string>
#include <string_view>

namespace sixty::tsql {

/// Whether it has the word PASSWORD or SECRET, or a URL with a query.
bool may_hold_secret(std::string_view text);
/// T-SQL with '***' for each text in quotes, and for whatever is set as a password.
std::string without_texts(std::string_view batch);
bool has_hidden_text(std::string_view kept);
/// The start of a batch, and without its texts if it may hold a secret.
std::string without_secrets(std::string_view batch, std::size_t most_characters);

}  // namespace sixty::tsql
