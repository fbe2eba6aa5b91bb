#include "actors/lib/sql/parser/parse_access.hpp"

#include "actors/lib/sql/parser/missing_features.hpp"
#include "actors/lib/sql/parser/parse_alter_database.hpp"
#include "actors/lib/sql/parser/parse_commands.hpp"
#include "actors/lib/sql/parser/parse_policy.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::tsql {
namespace {

std::string take_password(token_stream& tokens) {
  if (!tokens.at_string()) fail_at(tokens.where(), errc::syntax, "The password goes in single quotes.");
  if (tokens.peek().text.empty()) fail_at(tokens.where(), errc::syntax, "A password cannot be empty.");
  return tokens.take().text;
}

void check_policy(position where, const std::optional<std::string>& password) {
  if (!password) fail_unsupported(where, "CHECK_POLICY = ON except after a PASSWORD");
  std::set<int> kinds;
  for (const char c : *password) {
    kinds.insert(is_digit(c) ? 0 : !is_ascii_letter(c) ? 1 : c == ascii_lower(c) ? 2 : 3);
  }
  if (password->size() < 8 || kinds.size() < 3) {
    fail_at(
        where, errc::weak_password,
        "The policy asks for 8 characters, of three kinds among small letters, capitals, digits and others.");
  }
}

void parse_principal_option(token_stream& tokens, principal_statement& read) {
  const bool is_login = read.kind == "LOGIN";
  if (is_login && tokens.accept("PASSWORD =")) {
    read.password = take_password(tokens);
    if (tokens.accept("OLD_PASSWORD =")) read.old_password = take_password(tokens);
    tokens.accept("UNLOCK");  // No login is ever locked out.
    tokens.refuse({"HASHED", "MUST_CHANGE"});
  } else if (read.kind != "ROLE" && tokens.accept(is_login ? "DEFAULT_DATABASE =" : "DEFAULT_SCHEMA =")) {
    read.home = tokens.accept("NULL") ? "" : tokens.take_name().text;
  } else if (read.what == verb::alter && tokens.accept("NAME =")) {
    read.new_name = tokens.take_name();
  } else if (read.kind == "USER" && tokens.accept("LOGIN =")) {
    read.login = tokens.take_name();
  } else if (is_login && tokens.accept("CHECK_POLICY = ON")) {
    check_policy(tokens.where(), read.password);
  } else if (is_login && tokens.at("DEFAULT_LANGUAGE =") &&
             (same_word(tokens.peek(2).text, "us_english") || same_word(tokens.peek(2).text, "English"))) {
    tokens.expect("DEFAULT_LANGUAGE =");
    tokens.take();
  } else if (!is_login ||
             (!tokens.accept("CHECK_POLICY = OFF") && !tokens.accept("CHECK_EXPIRATION = OFF"))) {
    const identifier option = tokens.take_name();
    fail_unsupported(option.where, fmt::format("this setting of {} for a {}", ascii_upper(option.text),
                                               ascii_lower(read.kind)));
  }
}

membership_statement parse_membership(token_stream& tokens, identifier role, bool is_on_server) {
  const bool adds = tokens.accept("ADD MEMBER");
  if (!adds) tokens.expect("DROP MEMBER");
  return {std::move(role), tokens.take_name(), adds, is_on_server};
}

statement parse_principal(token_stream& tokens, verb what) {
  principal_statement read{what, ascii_upper(tokens.take().text)};
  read.if_exists = what == verb::drop && tokens.accept("IF EXISTS");
  read.name = tokens.take_name();
  if (what == verb::drop) return read;
  if (what == verb::alter && tokens.at("MEMBER", 1)) return parse_membership(tokens, read.name, false);
  if (what == verb::alter && read.kind == "LOGIN" && tokens.at_any({"ENABLE", "DISABLE"})) {
    read.is_disabled = same_word(tokens.take().text, "DISABLE");
    return read;
  }
  tokens.refuse({"FROM EXTERNAL PROVIDER", "FROM WINDOWS", "FROM CERTIFICATE", "FOR CERTIFICATE",
                 "FROM ASYMMETRIC KEY", "FOR ASYMMETRIC KEY"});
  if (what == verb::create && read.kind == "USER") {
    const bool names_login = tokens.accept("FOR LOGIN") || tokens.accept("FROM LOGIN");
    read.login = names_login ? tokens.take_name() : tokens.accept("WITHOUT LOGIN") ? identifier() : read.name;
  }
  if (what == verb::create && read.kind == "ROLE") {
    if (tokens.accept("AUTHORIZATION")) read.owner = tokens.take_name();
  } else if (what == verb::alter || read.kind == "LOGIN" || (tokens.at("WITH") && tokens.at("=", 2))) {
    tokens.expect("WITH");
    do {
      parse_principal_option(tokens, read);
    } while (tokens.accept(","));
  }
  if (what == verb::create && read.kind == "LOGIN" && !read.password) {
    fail_at(read.name.where, errc::syntax, "A login needs a PASSWORD.");
  }
  return read;
}

securable_name parse_securable(token_stream& tokens) {
  tokens.refuse({"DATABASE SCOPED CREDENTIAL", "SYMMETRIC KEY", "ASYMMETRIC KEY"});
  if (!tokens.at("::", 1)) return {"OBJECT", tokens.take_dotted_name()};
  if (!tokens.at_any({"OBJECT", "SCHEMA", "DATABASE", "ROLE", "USER", "LOGIN"})) {
    fail_unsupported(tokens.where(), "securables of the class " + ascii_upper(tokens.peek().text));
  }
  std::string kind = ascii_upper(tokens.take().text);
  tokens.take();
  return {std::move(kind), tokens.take_dotted_name()};
}

identifier parse_permission(token_stream& tokens) {
  identifier read{"", tokens.where()};
  while (tokens.peek().kind == token_kind::word && !tokens.at_any({"ON", "TO", "FROM"})) {
    read.text += (read.text.empty() ? "" : " ") + ascii_upper(tokens.take().text);
  }
  if (read.text.empty()) tokens.fail_syntax("a permission");
  if (read.text == "EXEC") read.text = "EXECUTE";
  return read;
}

permission_statement parse_permissions(token_stream& tokens, permission_statement::kind what) {
  const bool revokes = what == permission_statement::kind::revoke;
  permission_statement read{.what = what, .has_grant_option = revokes && tokens.accept("GRANT OPTION FOR")};
  do {
    read.permissions.push_back(parse_permission(tokens));
    read.columns.push_back(tokens.at("(") ? tokens.take_names() : std::vector<identifier>());
  } while (tokens.accept(","));
  if (tokens.accept("ON")) read.on = parse_securable(tokens);
  if (read.on && tokens.at("(")) std::ranges::fill(read.columns, tokens.take_names());
  if (!revokes || !tokens.accept("FROM")) tokens.expect("TO");
  read.principals = comma_separated(tokens, [&] { return tokens.take_name(); });
  if (what == permission_statement::kind::grant) {
    read.has_grant_option = tokens.accept("WITH GRANT OPTION");
  } else {
    read.cascades = tokens.accept("CASCADE");
  }
  if (tokens.accept("AS")) {
    const identifier grantor = tokens.take_name();
    if (!same_word(grantor.text, "dbo")) fail_unsupported(grantor.where, "granting AS another principal");
  }
  return read;
}

authorization_statement parse_authorization(token_stream& tokens) {
  securable_name on = parse_securable(tokens);
  tokens.expect("TO");
  return {std::move(on), tokens.accept("SCHEMA OWNER") ? std::nullopt : std::optional(tokens.take_name())};
}

impersonate_statement parse_impersonation(token_stream& tokens) {
  if (tokens.at("CALLER")) fail_unsupported(tokens.where(), "EXECUTE AS CALLER");
  impersonate_statement read{.is_login = tokens.accept("LOGIN =")};
  if (!read.is_login) tokens.expect("USER =");
  read.name = parse_plain_value(tokens);
  tokens.refuse({"WITH COOKIE"});
  read.may_revert = !tokens.accept("WITH NO REVERT");
  return read;
}

workload_statement parse_workload(token_stream& tokens, verb what) {
  workload_statement read{what, tokens.accept("GROUP")};
  if (!read.is_group) tokens.expect("CLASSIFIER");
  read.name = tokens.take_name();
  if (what == verb::drop) return read;
  tokens.expect("WITH");
  parenthesized_list(tokens, [&] {
    const identifier option = tokens.take_name();
    tokens.expect("=");
    if (!read.options.emplace(ascii_upper(option.text), take_setting(tokens)).second) {
      fail_at(option.where, errc::syntax, "{} is given twice.", option.text);
    }
    return true;
  });
  return read;
}

}  // namespace

std::optional<statement> parse_access_statement(token_stream& tokens) {
  using enum permission_statement::kind;
  if (tokens.accept("GRANT")) return parse_permissions(tokens, grant);
  if (tokens.accept("DENY")) return parse_permissions(tokens, deny);
  if (tokens.accept("REVOKE")) return parse_permissions(tokens, revoke);
  tokens.refuse({"REVERT WITH COOKIE"});
  if (tokens.accept("REVERT")) return impersonate_statement();
  if (tokens.accept("EXECUTE AS") || tokens.accept("EXEC AS")) return parse_impersonation(tokens);
  if (tokens.at_any({"CREATE SECURITY POLICY", "ALTER SECURITY POLICY"})) return parse_policy(tokens);
  if (tokens.accept("ALTER AUTHORIZATION ON")) return parse_authorization(tokens);
  if (tokens.accept("ALTER DATABASE")) return parse_alter_database(tokens);
  if (const position where = tokens.where(); tokens.accept("ALTER SERVER ROLE")) {
    tokens.note_extension(where, "server roles");
    return parse_membership(tokens, tokens.take_name(), true);
  }
  if (!tokens.at_any({"CREATE", "ALTER", "DROP"}) ||
      !tokens.at_any({"LOGIN", "USER", "ROLE", "WORKLOAD"}, 1)) {
    return std::nullopt;
  }
  const verb what = tokens.at("CREATE") ? verb::create : tokens.at("ALTER") ? verb::alter : verb::drop;
  tokens.take();
  if (tokens.accept("WORKLOAD")) return parse_workload(tokens, what);
  return parse_principal(tokens, what);
}

}  // namespace sixty::tsql
