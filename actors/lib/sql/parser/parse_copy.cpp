#include "actors/lib/sql/parser/parse_copy.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "actors/lib/sql/parser/parse_expression.hpp"
#include "actors/lib/sql/parser/parse_query.hpp"
#include "actors/lib/values/from_text.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::tsql {
namespace {

class copy_parser {
 public:
  explicit copy_parser(token_stream& tokens) : tokens_(tokens) {
    load_options& options = copy_.options;
    options = {.delimiter = ",",
               .values = {date_order::unknown, decimal_mark::point, loader_rules::copy_into},
               .kind = file_kind::text,
               .row_end = "\r\n"};
    copy_.table = tokens_.take_dotted_name();
  }

  /// The rows say what their types are.
  copy_statement parse_bulk() {
    copy_.is_bulk = copy_.options.keeps_identity = copy_.options.has_typed_fields = true;
    std::int32_t field = 0;
    copy_.options.columns = parenthesized_list(tokens_, [&] {
      listed_column column{tokens_.take_name().text, {field++}};
      parse_type_name(tokens_);
      if (tokens_.accept("COLLATE")) tokens_.take();
      if (!tokens_.accept("NULL")) tokens_.accept("NOT NULL");
      return column;
    });
    if (tokens_.accept("WITH")) parenthesized_list(tokens_, [&] { return parse_bulk_hint(); });
    return copy_;
  }

  copy_statement parse() {
    load_options& options = copy_.options;
    std::int32_t next_field = 0;
    if (tokens_.at("(")) {
      options.columns = parenthesized_list(tokens_, [&] { return parse_column(next_field++); });
    }
    tokens_.expect("FROM");
    copy_.locations = comma_separated(tokens_, [&] { return take_string(); });
    if (tokens_.at("WITH (") && tokens_.accept("WITH")) {
      parenthesized_list(tokens_, [&] { return parse_option(); });
    }
    for (const char* each : {"FIELDQUOTE", "FIELDTERMINATOR", "FIRSTROW", "DATEFORMAT", "ENCODING"}) {
      if (copy_.format && given_.contains(each))
        fail_at(copy_.format->where, errc::bad_argument, "FILE_FORMAT takes the place of {}. Leave one out.",
                each);
    }
    copy_.label = parse_query_options(tokens_).label;
    if (copy_.creates_table && !copy_.format && options.kind != file_kind::parquet) {
      fail_at(copy_.table.where, errc::bad_argument,
              "AUTO_CREATE_TABLE needs FILE_TYPE = 'PARQUET'. For text, use `sixty load --create`.");
    }
    if (options.kind == file_kind::parquet &&
        (options.skip.value_or(0) > 0 || options.values.dates != date_order::unknown)) {
      fail_at(copy_.table.where, errc::bad_argument,
              "FIRSTROW and DATEFORMAT are only for FILE_TYPE = 'CSV'. Leave them out.");
    }
    if (options.kind == file_kind::text && !copy_.format && is_snappy_) {
      fail_at(copy_.table.where, errc::bad_argument,
              "COMPRESSION = 'Snappy' is only for FILE_TYPE = 'PARQUET'. Text can be plain, gzip or zstd.");
    }
    return copy_;
  }

 private:
  /// There are no triggers, a load checks all that is enforced, and the rest are only for speed.
  bool parse_bulk_hint() {
    if (tokens_.accept("KEEP_NULLS")) return copy_.keeps_nulls = true;
    if (tokens_.accept("ROWS_PER_BATCH =") || tokens_.accept("KILOBYTES_PER_BATCH =")) {
      return tokens_.take_integer() > 0;
    }
    if (!tokens_.accept("ORDER")) {
      return take_choice({"CHECK_CONSTRAINTS", "FIRE_TRIGGERS", "KEEP_IDENTITY", "TABLOCK"}) > 0;
    }
    return parenthesized_list(
               tokens_, [&] { return tokens_.take_name(), tokens_.accept("ASC") || tokens_.accept("DESC"); })
        .empty();
  }

  std::string take_string() {
    if (!tokens_.at_string()) tokens_.fail_syntax("text in single quotes");
    return tokens_.take().text;
  }

  listed_column parse_column(std::int32_t field) {
    listed_column column{tokens_.take_name().text, {field}};
    if (tokens_.accept("DEFAULT") && !tokens_.accept("NULL")) {
      const std::string sign = tokens_.accept("-") ? "-" : "";
      if (!tokens_.at_string() && tokens_.peek().kind != token_kind::number &&
          tokens_.peek().kind != token_kind::binary) {
        tokens_.fail_syntax("a constant");
      }
      column.source.fallback = sign + tokens_.take().text;
    }
    if (tokens_.peek().kind == token_kind::number) {
      column.source.field = static_cast<std::int32_t>(take_number(1, 4000) - 1);
    }
    return column;
  }

  std::int64_t take_number(std::int64_t least, std::int64_t most) {
    const position where = tokens_.where();
    const std::int64_t number = tokens_.take_integer();
    if (number < least || number > most) {
      fail_at(where, errc::bad_argument, "This number has to be from {} to {}.", least, with_commas(most));
    }
    return number;
  }

  /// The position of its value among those that sixty has.
  std::size_t take_choice(std::initializer_list<std::string_view> choices) {
    const position where = tokens_.where();
    const std::string given = ascii_upper(tokens_.at_string() ? take_string() : tokens_.take().text);
    const auto* found = std::ranges::find(choices, given);
    if (found == choices.end()) {
      fail_unsupported(where, fmt::format("{} here, only {}", quoted_excerpt(given),
                                          join({choices.begin(), choices.end()}, ", ")));
    }
    return found - choices.begin();
  }

  std::string take_mark(std::string_view new_line = "\n") {
    const position where = tokens_.where();
    return read_mark(
        {tokens_.peek().kind == token_kind::binary ? "0x" + tokens_.take().text : take_string(), where},
        new_line);
  }

  written_credential take_credential() {
    const position where = tokens_.where();
    written_credential read;
    parenthesized_list(tokens_, [&] {
      std::string& part =
          tokens_.accept("IDENTITY") ? read.identity : (tokens_.expect("SECRET"), read.secret);
      tokens_.expect("=");
      return part = take_string();
    });
    if (read.identity.empty()) fail_at(where, errc::bad_argument, "A credential needs an IDENTITY.");
    return read;
  }

  bool parse_option() {
    load_options& options = copy_.options;
    const position where = tokens_.where();
    const std::string name = ascii_upper(tokens_.take().text);
    tokens_.expect("=");
    constexpr auto most = std::numeric_limits<std::int64_t>::max();
    const std::map<std::string, std::function<void()>> readers{
        {"AUTO_CREATE_TABLE", [&] { copy_.creates_table = take_choice({"OFF", "ON"}) == 1; }},
        // A file's own bytes say which it has.
        {"COMPRESSION", [&] { is_snappy_ = take_choice({"SNAPPY", "GZIP", "NONE"}) == 0; }},
        {"CREDENTIAL", [&] { copy_.credential = take_credential(); }},
        {"DATEFORMAT",
         [&] {
           options.values.dates =
               static_cast<date_order>(take_choice({"MDY", "DMY", "YMD", "YDM", "MYD", "DYM"}) + 1);
         }},
        {"ENCODING", [&] { options.encoding = encoding_named(take_string()); }},
        {"ERRORFILE", [&] { copy_.error_folder = take_string(); }},
        {"ERRORFILE_CREDENTIAL", [&] { copy_.error_credential = take_credential(); }},
        {"FIELDQUOTE", [&] { options.quote = take_mark(); }},
        {"FIELDTERMINATOR", [&] { options.delimiter = take_mark(); }},
        {"FILE_FORMAT", [&] { copy_.format = tokens_.take_name(); }},
        {"FILE_TYPE",
         [&] { options.kind = take_choice({"CSV", "PARQUET"}) == 0 ? file_kind::text : file_kind::parquet; }},
        {"FIRSTROW", [&] { options.skip = take_number(1, most) - 1; }},
        {"IDENTITY_INSERT", [&] { options.keeps_identity = take_choice({"OFF", "ON"}) == 1; }},
        {"MAXERRORS", [&] { options.rejects.most_rows = take_number(0, most); }},
        {"ROWTERMINATOR", [&] { options.row_end = take_mark("\r\n"); }}};
    if (!readers.contains(name)) {
      fail_unsupported(where, fmt::format("the option {} of COPY INTO", printable(name)));
    }
    if (!given_.insert(name).second) {
      fail_at(where, errc::bad_argument, "The option {} is given twice. Leave one out.", name);
    }
    readers.at(name)();
    return true;
  }

  token_stream& tokens_;
  copy_statement copy_;
  std::set<std::string> given_;
  bool is_snappy_ = false;
};

}  // namespace

std::string read_mark(const identifier& written, std::string_view new_line) {
  if (!ascii_lower(written.text).starts_with("0x")) {
    const std::string rest = replace_all(replace_all(written.text, "\\r\\n", "\r\n"), "\\n", new_line);
    return replace_all(replace_all(rest, "\\t", "\t"), "\\r", "\r");
  }
  std::string bytes;
  if (!values::read_hex(replace_all(ascii_lower(written.text), "0x", ""), bytes)) {
    fail_at(written.where, errc::bad_argument, "{} is not hex, such as '0x0D0A'.",
            quoted_excerpt(written.text));
  }
  std::erase(bytes, '\0');  // For UTF-16, which is read as UTF-8.
  return bytes;
}

copy_statement parse_copy(token_stream& tokens) { return copy_parser(tokens).parse(); }

copy_statement parse_bulk(token_stream& tokens) { return copy_parser(tokens).parse_bulk(); }

}  // namespace sixty::tsql
