#include "runtime/cli/result_file.hpp"

#include "actors/lib/store/store_url.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/parquet_result.hpp"

namespace sixty::cli {
namespace {

struct named_format {
  std::string suffix;
  compression packing = compression::none;

  explicit named_format(const std::string& path) {
    const fs::path name = ascii_lower(storage::without_query(path));
    if (name.extension() == ".gz") packing = compression::gzip;
    if (name.extension() == ".zst") packing = compression::zstd;
    suffix = (packing == compression::none ? name : name.stem()).extension();
  }

  bool is_delimited() const { return suffix == ".csv" || suffix == ".tsv"; }
};

class parquet_printer : public result_printer, column_sink {
 public:
  explicit parquet_printer(text_output write) : write_(std::move(write)) {}

  void begin_result(const std::vector<result_column>& columns) override { writer_.emplace(columns, write_); }

  column_sink* for_columns() override { return this; }
  void add_columns(const result_rows& rows) override { writer_.value().add(rows); }
  void add_rows(std::vector<protocol::row> /*rows*/) override {
    fail(errc::bad_message, "The server sent rows, where it was asked for columns.");
  }

  void end_batch(const std::optional<error>& /*fault*/) override { writer_.value().finish(); }

 private:
  text_output write_;
  std::optional<parquet_result> writer_;
};

}  // namespace

std::string fault_of_output_name(const std::string& path, bool is_for_spreadsheet) {
  const named_format format(path);
  if (format.is_delimited()) return "";
  if (is_for_spreadsheet) return "--spreadsheet is for a .csv or .tsv file.";
  if (format.suffix == ".json" || (format.suffix == ".parquet" && format.packing == compression::none))
    return "";
  return "The name given to --output ends in .parquet, or in .csv, .tsv or .json, which .gz or .zst may "
         "follow.";
}

result_file::result_file(const std::string& path, bool is_for_spreadsheet)
    : name_(storage::without_query(path)), file_(path, named_format(path).packing) {
  const named_format format(path);
  const auto write = [this](std::string_view bytes) { file_.write(bytes); };
  format_ = format.is_delimited()
                ? make_csv_printer(write, {format.suffix == ".tsv" ? '\t' : ',', is_for_spreadsheet})
            : format.suffix == ".json" ? make_printer(output_format::json, write)
                                       : std::make_unique<parquet_printer>(write);
}

void result_file::begin_result(const std::vector<result_column>& columns) {
  if (std::exchange(has_result_, true)) {
    fail(errc::bad_script,
         "The script gives a second result, and a file holds one, so {} was not written. The rest of that "
         "batch may have run.",
         printable(name_));
  }
  format_->begin_result(columns);
}

void result_file::add_columns(const result_rows& rows) {
  rows_ += rows.rows.rows;
  format_->for_columns()->add_columns(rows);
}

void result_file::add_rows(std::vector<protocol::row> rows) {
  rows_ += rows.size();
  format_->add_rows(std::move(rows));
}

void result_file::finish() {
  if (!has_result_)
    fail(errc::bad_script, "The script ran, but gave no result, so {} was not written.", printable(name_));
  format_->end_batch(std::nullopt);
  file_.finish();
  print_error(fmt::format("Wrote {} to {}.\n", counted(rows_, "row"), printable(name_)));
}

}  // namespace sixty::cli
