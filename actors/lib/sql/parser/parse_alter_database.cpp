#include "actors/lib/sql/parser/parse_alter_database.hpp"

#include <algorithm>

#include "actors/lib/sql/parser/missing_features.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::tsql {
namespace {

/// Whether the option, with its setting, is true of every database.
bool always_holds(std::string_view option) {
  static const std::set<std::string_view> all{"ALLOW_SNAPSHOT_ISOLATION ON",
                                              "ANSI_NULLS ON",
                                              "ANSI_NULL_DEFAULT ON",
                                              "ANSI_PADDING ON",
                                              "ANSI_WARNINGS ON",
                                              "ARITHABORT ON",
                                              "AUTOGROW ON",
                                              "AUTO_CLOSE OFF",
                                              "AUTO_CREATE_STATISTICS ON",
                                              "AUTO_UPDATE_STATISTICS ON",
                                              "AUTO_UPDATE_STATISTICS_ASYNC OFF",
                                              "CHANGE_TRACKING OFF",
                                              "CONCAT_NULL_YIELDS_NULL ON",
                                              "DB_CHAINING OFF",
                                              "DELAYED_DURABILITY DISABLED",
                                              "DISABLE_BROKER",
                                              "ENCRYPTION OFF",
                                              "MULTI_USER",
                                              "NUMERIC_ROUNDABORT OFF",
                                              "ONLINE",
                                              "PAGE_VERIFY CHECKSUM",

                                              "QUOTED_IDENTIFIER ON",
                                              "READ_COMMITTED_SNAPSHOT ON",
                                              "READ_WRITE",
                                              "RECOVERY SIMPLE",
                                              "RECURSIVE_TRIGGERS OFF",

                                              "TRUSTWORTHY OFF"};
  return all.contains(option);
}

void parse_option(token_stream& tokens, alter_database_statement& read) {
  if (tokens.at_any({"SYNAPSE_STRICT", "RESULT_SET_CACHING", "QUERY_STORE"})) {
    const std::string name = ascii_upper(tokens.take().text);
    tokens.accept("=");
    if (name == "QUERY_STORE" && tokens.at_any({"(", "ON (", "CLEAR"}))
      fail_unsupported(tokens.where(), "options of the Query Store, other than ON and OFF");
    if (!tokens.at_any({"ON", "OFF"})) tokens.fail_syntax("ON or OFF");
    read.switches[name] = same_word(tokens.take().text, "ON");
    return;
  }
  const bool stands_alone =
      tokens.at_any({"MULTI_USER", "SINGLE_USER", "RESTRICTED_USER", "READ_WRITE", "READ_ONLY", "ONLINE",
                     "OFFLINE", "DISABLE_BROKER", "ENABLE_BROKER"});
  const identifier option = tokens.take_name();
  std::string wanted = ascii_upper(option.text);
  tokens.accept("=");
  if (!stands_alone && !tokens.at(")")) wanted += " " + ascii_upper(tokens.take().text);
  if (!always_holds(wanted)) {
    refuse_missing_name(printable(wanted), option.where);
    fail_unsupported(option.where, printable("the database option " + wanted));
  }
  if (tokens.at("( INCREMENTAL = ON")) fail_unsupported(tokens.where(), "incremental statistics");
  tokens.accept("( INCREMENTAL = OFF )");
}

/// What follows SET. PDW has its options in parentheses.
void parse_options(token_stream& tokens, alter_database_statement& read) {
  read.setting.where = tokens.where();
  const bool has_parentheses = tokens.accept("(");
  do {
    parse_option(tokens, read);
  } while (tokens.accept(","));
  if (has_parentheses) tokens.expect(")");
  // These say what becomes of the transactions that are in the change's way, and none ever is.
  if (tokens.accept("WITH NO_WAIT") || tokens.accept("WITH ROLLBACK IMMEDIATE")) return;
  if (!tokens.accept("WITH ROLLBACK AFTER")) return;
  tokens.take_integer();
  tokens.accept("SECONDS");
}

}  // namespace

identifier take_setting(token_stream& tokens) {
  if (tokens.peek().kind == token_kind::end || tokens.peek().kind == token_kind::symbol) {
    tokens.fail_syntax("a setting");
  }
  token read = tokens.take();
  return {std::move(read.text), read.where};
}

alter_database_statement parse_alter_database(token_stream& tokens) {
  // In Synapse it turns on keys of several columns, which sixty always has.
  if (tokens.accept("SCOPED CONFIGURATION SET DW_COMPATIBILITY_LEVEL =")) {
    return {std::nullopt, "DW_COMPATIBILITY_LEVEL", take_setting(tokens)};
  }
  tokens.refuse({"SCOPED CONFIGURATION"});
  alter_database_statement read{tokens.accept("CURRENT") ? std::nullopt : std::optional(tokens.take_name())};
  if (tokens.accept("SET")) {
    parse_options(tokens, read);
    return read;
  }
  if (tokens.at_any({"MODIFY NAME", "MODIFY FILE", "ADD", "REMOVE", "COLLATE"})) {
    fail_unsupported(tokens.where(), "changing a database's name, files or collation");
  }
  tokens.expect("MODIFY (");
  do {
    if (tokens.accept("EDITION =")) {
      if (!same_word(take_setting(tokens).text, "datawarehouse")) {
        fail_unsupported(tokens.where(), "editions but 'datawarehouse'");
      }
      continue;
    }
    if (!tokens.at("SERVICE_OBJECTIVE =")) {
      fail_unsupported(tokens.where(), "the database option " + ascii_upper(tokens.peek().text));
    }
    read.option = ascii_upper(tokens.take().text);
    tokens.take();
    read.setting = take_setting(tokens);
  } while (tokens.accept(","));
  if (read.option.empty()) tokens.fail_syntax("SERVICE_OBJECTIVE");
  tokens.expect(")");
  return read;
}

}  // namespace sixty::tsql
