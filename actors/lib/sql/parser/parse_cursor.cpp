#include "actors/lib/sql/parser/parse_cursor.hpp"

#include "actors/lib/sql/parser/parse_data.hpp"

namespace sixty::tsql {
namespace {

using enum cursor_statement::kind;

[[noreturn]] void fail_not_forward(position where) {
  fail_unsupported(where, "cursors but those that only read forward");
}

/// From the word CURSOR on.
cursor_statement parse_definition(token_stream& tokens, identifier name) {
  cursor_statement read{declare, std::move(name)};
  if (tokens.at("SCROLL")) fail_not_forward(tokens.where());
  tokens.note_extension(read.name.where, "cursors");
  tokens.expect("CURSOR");
  while (!tokens.accept("FOR")) {
    if (tokens.at_any({"SCROLL", "KEYSET", "DYNAMIC", "SCROLL_LOCKS", "OPTIMISTIC"}))
      fail_not_forward(tokens.where());
    if (tokens.at_any({"LOCAL", "GLOBAL"})) read.is_local = tokens.at("LOCAL");
    if (!tokens.at_any(
            {"LOCAL", "GLOBAL", "FORWARD_ONLY", "FAST_FORWARD", "STATIC", "READ_ONLY", "TYPE_WARNING"}))
      tokens.fail_syntax("FOR");
    tokens.take();
  }
  read.rows = std::make_shared<const query_statement>(parse_query_statement(tokens));
  if (read.rows->to != query_statement::destination::client)
    fail_at(read.name.where, errc::syntax, "A cursor is for a SELECT that gives rows.");
  if (tokens.at("FOR UPDATE")) fail_not_forward(tokens.where());
  tokens.accept("FOR READ ONLY");
  return read;
}

cursor_statement parse_named(token_stream& tokens, cursor_statement::kind what) {
  cursor_statement read{what};
  if (tokens.at("GLOBAL") && tokens.at_name(1) && tokens.accept("GLOBAL")) read.is_local = false;
  const position where = tokens.where();
  read.name =
      tokens.peek().kind == token_kind::variable ? identifier{tokens.take().text, where} : tokens.take_name();
  tokens.note_extension(where, "cursors");
  return read;
}

cursor_statement parse_fetch(token_stream& tokens) {
  if (tokens.at_any({"PRIOR FROM", "FIRST FROM", "LAST FROM", "ABSOLUTE", "RELATIVE"}))
    fail_not_forward(tokens.where());
  if (!tokens.accept("NEXT FROM")) tokens.accept("FROM");
  cursor_statement read = parse_named(tokens, fetch);
  if (tokens.accept("INTO")) read.variables = comma_separated(tokens, [&] { return tokens.take_variable(); });
  return read;
}

}  // namespace

cursor_statement parse_cursor_declaration(token_stream& tokens) {
  identifier name = tokens.take_name();
  tokens.accept("INSENSITIVE");
  return parse_definition(tokens, std::move(name));
}

std::optional<cursor_statement> parse_cursor_use(token_stream& tokens) {
  if (tokens.accept("OPEN")) return parse_named(tokens, open);
  if (tokens.accept("FETCH")) return parse_fetch(tokens);
  if (tokens.accept("CLOSE")) return parse_named(tokens, close);
  if (tokens.accept("DEALLOCATE")) return parse_named(tokens, deallocate);
  if (!tokens.at("SET") || tokens.peek(1).kind != token_kind::variable || !tokens.at("= CURSOR", 2))
    return std::nullopt;
  tokens.take();
  token name = tokens.take();
  tokens.take();
  cursor_statement read = parse_definition(tokens, {std::move(name.text), name.where});
  read.is_local = true;
  return read;
}

}  // namespace sixty::tsql
