#include "actors/lib/sql/binder/bind_external.hpp"

#include <algorithm>

#include "actors/lib/sql/binder/option_reader.hpp"
#include "actors/lib/sql/parser/parse_copy.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;
using kind = tsql::external_statement::kind;

constexpr std::array kind_names{"credential", "external data source", "external file format"};
constexpr std::array permissions{"CONTROL", "ALTER ANY EXTERNAL DATA SOURCE",
                                 "ALTER ANY EXTERNAL FILE FORMAT"};

template <class Entry>
const Entry& entry_named(const std::map<std::string, Entry>& entries, const tsql::identifier& name, kind of,
                         errc if_missing = errc::unknown_object) {
  if (const Entry* found = find_named(entries, name.text)) return *found;
  fail_at(name.where, if_missing, "There is no {} named '{}'.", kind_names.at(static_cast<std::size_t>(of)),
          name.text);
}

void require_right(kind of, const database_entry& database, const object_names& objects,
                   tsql::position where) {
  objects.require(permissions.at(static_cast<std::size_t>(of)), schema::guarded{&database}, where);
}

scoped_credential with_options(scoped_credential made, option_reader& options, const binding& context) {
  made.modified = context.statement.session.now;
  if (made.created == 0) made.created = made.modified;
  made.identity = options.take("IDENTITY", true).value_or(tsql::identifier{made.identity}).text;
  made.sealed_secret = options.take("SECRET").value_or(tsql::identifier()).text;
  return made;
}

data_source with_options(data_source made, option_reader& options, const binding& context) {
  if (const auto location = options.take("LOCATION", true)) {
    made.location = trim(location->text);
    if (made.location.find("://") == std::string::npos && !made.location.starts_with('/')) {
      fail_at(location->where, errc::bad_external,
              "LOCATION is a URL, or the whole path of a folder on the server.");
    }
    // Anyone who may see the data source could read a key there.
    if (made.location.find('?') != std::string::npos) {
      fail_at(location->where, errc::bad_external,
              "LOCATION cannot have a question mark. A signature goes in a DATABASE SCOPED CREDENTIAL.");
    }
  }
  if (const auto credential = options.take("CREDENTIAL")) {
    made.credential =
        entry_named(context.objects.current_database().rules->credentials, *credential, kind::credential).id;
  }
  if (const auto type = options.take("TYPE")) {
    made.is_hadoop = same_word(type->text, "HADOOP");
    if (!made.is_hadoop && !same_word(type->text, "BLOB_STORAGE"))
      tsql::fail_unsupported(type->where, "data sources of TYPE = " + printable(ascii_upper(type->text)));
  }
  if (const auto manager = options.take("RESOURCE_MANAGER_LOCATION"))
    tsql::fail_unsupported(manager->where,
                           "pushing work down to Hadoop. Leave out RESOURCE_MANAGER_LOCATION");
  return made;
}

void take_text_options(external_format& made, option_reader& options, tsql::position where) {
  constexpr std::size_t longest_mark = 16;
  if (const auto mark = options.take("FIELD_TERMINATOR")) made.field_terminator = tsql::read_mark(*mark);
  if (const auto mark = options.take("STRING_DELIMITER")) made.string_delimiter = tsql::read_mark(*mark);
  const std::string& end = made.field_terminator;
  const std::string& quote = made.string_delimiter;
  if (end.empty() || std::max(end.size(), quote.size()) > longest_mark ||
      (end + quote).find_first_of("\r\n") != std::string::npos || !is_utf8(end) || !is_utf8(quote) ||
      (!quote.empty() && (end.find(quote) != std::string::npos || quote.find(end) != std::string::npos))) {
    fail_at(where, errc::bad_external,
            "FIELD_TERMINATOR and STRING_DELIMITER have to differ, have no line break, and be UTF-8 of {} "
            "bytes at most.",
            longest_mark);
  }
  if (const auto pattern = options.take("DATE_FORMAT")) {
    made.date_format = pattern->text;
    if (!made.dates()) {
      tsql::fail_unsupported(
          pattern->where,
          fmt::format("the DATE_FORMAT {}. It needs y, M and d once each, "
                      "with marks between them, unless it is yyyyMMdd, and colons in any time",
                      quoted_excerpt(pattern->text)));
    }
  }
  made.first_row =
      static_cast<std::uint64_t>(options.number("FIRST_ROW", false, 1, 1'000'000, 1).value_or(1));
  made.uses_type_defaults = options.choice("USE_TYPE_DEFAULT", false, {"FALSE", "TRUE"}) == 1;
  made.is_utf16 = options.choice("ENCODING", false, {"UTF8", "UTF16"}) == 1;
}

external_format with_options(external_format made, option_reader& options, const binding& /*context*/) {
  const tsql::identifier type = options.take("FORMAT_TYPE", true).value();
  made.is_parquet = same_word(type.text, "PARQUET");
  if (!made.is_parquet && !same_word(type.text, "DELIMITEDTEXT")) {
    tsql::fail_unsupported(type.where,
                           fmt::format("files of FORMAT_TYPE = {}, only DELIMITEDTEXT and PARQUET",
                                       printable(ascii_upper(type.text))));
  }
  if (const auto codec = options.take("DATA_COMPRESSION"); codec && !codec->text.empty()) {
    for (const char* each : {"Gzip", made.is_parquet ? "Snappy" : "Gzip"}) {
      if (const std::string name = fmt::format("org.apache.hadoop.io.compress.{}Codec", each);
          same_word(name, trim(codec->text)))
        made.compression = name;
    }
    if (made.compression.empty()) {
      tsql::fail_unsupported(
          codec->where,
          fmt::format("the DATA_COMPRESSION {} here, only GzipCodec and, for Parquet, SnappyCodec",
                      quoted_excerpt(codec->text)));
    }
  }
  if (!made.is_parquet) take_text_options(made, options, type.where);
  return made;
}

template <class Entry>
std::optional<rule_edit::any> edit_of(const std::map<std::string, Entry>& entries,
                                      const tsql::external_statement& written, const binding& context) {
  if (written.what == tsql::verb::drop) {
    if (written.if_exists && find_named(entries, written.name.text) == nullptr) return std::nullopt;
    return rule_edit::drop_external{entry_named(entries, written.name, written.of, errc::nothing_to_drop).id};
  }
  if (written.name.text.starts_with('#'))
    fail_at(written.name.where, errc::bad_external, "Its name cannot start with #.");
  const bool is_new = written.what == tsql::verb::create;
  option_reader options(written.options, written.name.where, errc::bad_external, is_new);
  Entry made = with_options(is_new ? Entry{context.objects.view().ids->next(), written.name.text}
                                   : entry_named(entries, written.name, written.of),
                            options, context);
  options.finish();
  return rule_edit::put_external{std::move(made), is_new};
}

/// Within its data source, which it must not climb out of.
std::string path_in(const tsql::identifier& written) {
  const std::string path = replace_all(written.text, "\\", "/");
  if (std::ranges::count(split(path, '/'), "..") > 0 || path.find("://") != std::string::npos ||
      ascii_lower(path).find("sig=") != std::string::npos) {
    fail_at(written.where, errc::bad_external,
            "A table's location is a path within its data source, with no .. and no signature in it.");
  }
  return written.text;
}

}  // namespace

std::optional<change::alter_rules> bind_external(const tsql::external_statement& written,
                                                 const binding& context) {
  const database_entry& database = context.objects.current_database();
  require_right(written.of, database, context.objects, written.name.where);
  if (database.id == temporary_database_id)
    fail_at(written.name.where, errc::bad_external, "tempdb cannot have one. USE another database.");
  const access_rules& rules = *database.rules;
  const auto edit = written.of == kind::credential ? edit_of(rules.credentials, written, context)
                    : written.of == kind::source   ? edit_of(rules.sources, written, context)
                                                   : edit_of(rules.formats, written, context);
  return edit ? std::optional(change::alter_rules{database.id, *edit}) : std::nullopt;
}

const external_format& format_named(const tsql::identifier& name, const database_entry& database) {
  return entry_named(database.rules->formats, name, kind::format);
}

void make_external(table_definition& table, const tsql::option_list& written, const tsql::dotted_name& name,
                   const object_names& objects) {
  const database_entry& database = *objects.find(name).database;
  for (const kind each : {kind::source, kind::format}) require_right(each, database, objects, name.where);
  const bool has_default =
      std::ranges::any_of(table.columns, [](const auto& each) { return !each.default_text.empty(); });
  if (table.id < 0 || has_default || table.identity || !table.indexes.empty() || !table.masks.empty()) {
    fail_at(name.where, errc::bad_external,
            "An external table cannot be temporary, or have a DEFAULT, an IDENTITY, a key or a mask.");
  }
  option_reader options(written, name.where, errc::bad_external);
  external_rule& rule = table.external.emplace(path_in(options.take("LOCATION", true).value()));
  const tsql::identifier source = options.take("DATA_SOURCE", true).value();
  const tsql::identifier format = options.take("FILE_FORMAT", true).value();
  rule.rejects_by_percent = options.choice("REJECT_TYPE", false, {"VALUE", "PERCENTAGE"}) == 1;
  rule.reject_value = options
                          .number("REJECT_VALUE", false, 0, rule.rejects_by_percent ? 100 : INT32_MAX,
                                  rule.rejects_by_percent ? 0 : 1)
                          .value_or(0);
  rule.reject_sample = options.number("REJECT_SAMPLE_VALUE", false, 0, INT32_MAX, 1);
  if (const auto folder = options.take("REJECTED_ROW_LOCATION")) rule.rejected_rows = path_in(*folder);
  options.finish();
  rule.source = entry_named(database.rules->sources, source, kind::source).id;
  rule.format = format_named(format, database).id;
  table.distribution = distribution_kind::round_robin;
  table.storage = storage_kind::heap;
}

}  // namespace sixty::sql::binder
