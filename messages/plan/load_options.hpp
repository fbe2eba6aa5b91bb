#pragma once

#include <map>

#include "messages/plan/stored_files.hpp"
#include "messages/plan/text_format.hpp"

namespace sixty {

enum class read_order : std::uint8_t { spread, sequential };
enum class file_kind : std::uint8_t { either, text, parquet };

struct reject_policy {
  std::uint64_t most_rows = 0;
  /// In place of `most_rows`: checked each time that `interval` more rows have been read, and at the end.
  std::optional<double> most_percent;
  std::uint64_t interval = 0;
  /// Where the rows go, with their reasons. Nowhere, if it is empty.
  std::string path;
  /// Where the reasons alone go as well.
  std::string reasons_path;
  /// If set, those two are keys in it.
  store_ptr store;

  /// The most rejects that one chunk could have without being sure to fail the load.
  std::uint64_t tolerance() const { return most_percent ? ~std::uint64_t{0} : most_rows; }
  std::string shown_path() const { return store ? store->shown + path : path; }
  SIXTY_FIELDS(most_rows, most_percent, interval, path, reasons_path, store)
};

/// A column that the user has said something of.
struct listed_column {
  std::string name;
  column_source source;
  std::uint32_t width = 0;
  SIXTY_FIELDS(name, source, width)
};

/// What the user said of the files. By sixty's rules, whatever is unset is found from each file's start.
struct load_options {
  std::optional<std::string> delimiter;
  std::optional<std::uint64_t> skip;
  /// The lines to leave out at each file's end. If it is given, no line is taken for one of totals.
  std::optional<std::uint64_t> skip_last;
  std::optional<std::string> null_token = "";
  spelling values;
  std::string encoding = "UTF-8";
  read_order order = read_order::spread;
  reject_policy rejects;
  /// Whether a line of only delimiters is a row of NULLs.
  std::optional<bool> keeps_empty_rows;
  /// Takes the identity column's values from the files. Otherwise they may have that column or not.
  bool keeps_identity = false;
  file_kind kind = file_kind::either;
  std::string quote = "\"";
  std::string escape;
  /// Set with the delimiter, by whatever has found that.
  bool is_spaced = false;

  // Only dwloader, COPY INTO and bulk copy give these.
  std::optional<std::string> row_end;
  bool has_typed_fields = false;
  bool trims_text = false;
  bool refuses_empty_files = false;
  /// The only columns that get values, if there are any here.
  std::vector<listed_column> columns;
  /// By the columns' names.
  std::map<std::string, date_order> date_orders;
  /// Only an external table gives this. By sixty's rules it goes without saying.
  bool takes_folder_values = false;

  dialect cut_by(std::string field_end, std::string record_end) const {
    return {std::move(field_end), std::move(record_end), quote, {}, escape, is_spaced};
  }
  SIXTY_FIELDS(delimiter, skip, skip_last, null_token, values, encoding, order, rejects, keeps_empty_rows,
               keeps_identity, kind, quote, escape, is_spaced, row_end, has_typed_fields, trims_text,
               refuses_empty_files, columns, date_orders, takes_folder_values)
};

/// ICU's name for an encoding as dwloader and COPY INTO spell it. ASCII is a part of UTF-8.
std::string encoding_named(std::string_view name);
/// The flag or option that names an encoding, for advice.
std::string encoding_option(loader_rules rules, std::string_view name);

}  // namespace sixty
