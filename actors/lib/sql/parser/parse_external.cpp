#include "actors/lib/sql/parser/parse_external.hpp"

#include "messages/base/words.hpp"

namespace sixty::tsql {
namespace {

/// NAME = value, with commas between. Those in FORMAT_OPTIONS count as any others.
void parse_options(token_stream& tokens, option_list& into) {
  do {
    if (tokens.accept("FORMAT_OPTIONS (")) {
      const token_stream::nesting level(tokens);
      parse_options(tokens, into);
      tokens.expect(")");
      continue;
    }
    if (tokens.peek().kind != token_kind::word) tokens.fail_syntax("an option");
    const token name = tokens.take();
    tokens.expect("=");
    const token_kind kind = tokens.peek().kind;
    if (!tokens.at_string() && !tokens.at_name() && kind != token_kind::number &&
        kind != token_kind::binary && kind != token_kind::word) {
      tokens.fail_syntax("a constant or a name");
    }
    if (same_word(name.text, "SECRET") && !tokens.at_string()) tokens.fail_syntax("text in single quotes");
    const token given = tokens.take();
    if (!into.emplace(ascii_upper(name.text),
                      identifier{(kind == token_kind::binary ? "0x" : "") + given.text, given.where})
             .second) {
      fail_at(name.where, errc::syntax, "{} is given twice.", name.text);
    }
  } while (tokens.accept(",") && !tokens.at(")"));
}

std::string take_password(token_stream& tokens) {
  tokens.expect("PASSWORD =");
  if (!tokens.at_string()) tokens.fail_syntax("a password in single quotes");
  return tokens.take().text;
}

master_key_statement parse_key_alteration(token_stream& tokens, position where) {
  using enum master_key_statement::kind;
  const bool is_forced = tokens.accept("FORCE");
  if (is_forced || tokens.at("REGENERATE")) {
    tokens.expect("REGENERATE WITH ENCRYPTION BY");
    return {regenerate, where, take_password(tokens), is_forced};
  }
  const bool adds = tokens.accept("ADD");
  if (!adds && !tokens.accept("DROP")) tokens.fail_syntax("ADD, DROP or REGENERATE");
  tokens.expect("ENCRYPTION BY");
  return {adds ? add_encryption : drop_encryption, where,
          tokens.accept("SERVICE MASTER KEY") ? std::nullopt : std::optional(take_password(tokens))};
}

master_key_statement parse_master_key(token_stream& tokens) {
  using enum master_key_statement::kind;
  const token first = tokens.take();
  tokens.expect("MASTER KEY");
  if (same_word(first.text, "ALTER")) return parse_key_alteration(tokens, first.where);
  if (same_word(first.text, "CREATE"))
    return {create, first.where,
            tokens.accept("ENCRYPTION BY") ? std::optional(take_password(tokens)) : std::nullopt};
  if (!same_word(first.text, "OPEN")) return {same_word(first.text, "DROP") ? drop : close, first.where};
  tokens.expect("DECRYPTION BY");
  return {open, first.where, take_password(tokens)};
}

}  // namespace

option_list parse_external_options(token_stream& tokens) {
  option_list options;
  tokens.expect("WITH (");
  parse_options(tokens, options);
  tokens.expect(")");
  return options;
}

std::optional<statement> parse_external_statement(token_stream& tokens) {
  using enum external_statement::kind;
  if (tokens.at_any({"CREATE", "ALTER", "DROP", "OPEN", "CLOSE"}) && tokens.at("MASTER KEY", 1))
    return parse_master_key(tokens);
  if (!tokens.at_any({"CREATE", "ALTER", "DROP"}) ||
      !tokens.at_any({"DATABASE SCOPED CREDENTIAL", "EXTERNAL DATA SOURCE", "EXTERNAL FILE FORMAT"}, 1)) {
    return std::nullopt;
  }
  external_statement read{tokens.at("CREATE")  ? verb::create
                          : tokens.at("ALTER") ? verb::alter
                                               : verb::drop,
                          tokens.at("DATABASE", 1) ? credential
                          : tokens.at("DATA", 2)   ? source
                                                   : format};
  if (read.what == verb::alter && read.of == format)
    fail_at(tokens.where(), errc::syntax, "A file format cannot be altered. Drop it, and make it again.");
  for (int words = 0; words < 4; ++words) tokens.take();
  read.if_exists = read.what == verb::drop && tokens.accept("IF EXISTS");
  read.name = tokens.take_name();
  if (read.what == verb::drop) return read;
  if (read.of != credential && read.what == verb::create) {
    read.options = parse_external_options(tokens);
  } else {
    tokens.expect(read.of == credential ? "WITH" : "SET");
    parse_options(tokens, read.options);
  }
  return read;
}

}  // namespace sixty::tsql
