#include "actors/lib/lake/export_files.hpp"

#include <fmt/core.h>
#include <unicode/ustring.h>

#include "actors/lib/functions/gzip.hpp"
#include "actors/lib/lake/delimited_rows.hpp"
#include "messages/base/error.hpp"

namespace sixty::lake {
namespace {

/// Of rows as batches hold them, which makes a file of a few hundred megabytes.
constexpr std::uint64_t file_size = gibibyte;

std::string as_utf16(std::string_view text) {
  std::u16string wide(text.size(), u'\0');
  std::int32_t size = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8WithSub(wide.data(), static_cast<std::int32_t>(wide.size()), &size, text.data(),
                       static_cast<std::int32_t>(text.size()), 0xFFFD, nullptr, &status);
  return {reinterpret_cast<const char*>(wide.data()), size * sizeof(char16_t)};
}

}  // namespace

void abandon(const file_export& of, const std::vector<finished_upload>& uploads) {
  attempt([&] {
    for (const auto& each : uploads) storage::open_store(of.stem.store)->abandon(each);
  });
}

export_files::export_files(const file_export& wanted, std::string writer, storage::spill_space& disk,
                           const storage::cancellation& cancelled)
    : wanted_(wanted),
      writer_(std::move(writer)),
      disk_(disk),
      store_(storage::open_store(wanted.stem.store, cancelled)) {}

void export_files::begin_file() {
  const external_format& format = wanted_.format;
  const std::string_view ending = format.is_parquet ? "parquet" : format.is_gzip() ? "txt.gz" : "txt";
  file_ = store_->write(fmt::format("{}_{}_{}.{}", wanted_.stem.key, writer_, done_.written.size(), ending),
                        wanted_.drafts);
  bytes_in_file_ = 0;
  if (!format.is_parquet)
    return text_.append((format.is_utf16 ? "\xEF\xBB\xBF" : "") + heading_of(format, wanted_.columns));
  parquet_.emplace(
      wanted_.columns, [this](std::string_view bytes) { file_->write(bytes); }, disk_,
      parquet::export_manner{
          format.is_gzip() ? parquet::file_purpose::sharing_with_gzip : parquet::file_purpose::sharing, false,
          wanted_.in_nanoseconds});
}

void export_files::add(const batch& rows) {
  if (!file_) begin_file();
  parquet_ ? parquet_->add(rows) : append_delimited(rows, wanted_.format, wanted_.columns, text_);
  if (text_.size() >= mebibyte) flush_text();
  done_.rows_written += rows.rows;
  bytes_in_file_ += rows.size();
  if (bytes_in_file_ >= file_size) end_file();
}

// Readers take gzip's members as one stream.
void export_files::flush_text() {
  std::string changed;
  std::string_view bytes = text_.view();
  if (wanted_.format.is_utf16) bytes = changed = as_utf16(bytes);
  if (wanted_.format.is_gzip()) bytes = changed = functions::gzip(bytes);
  file_->write(bytes);
  text_.resize(0);
}

void export_files::end_file() {
  parquet_ ? parquet_->finish() : flush_text();
  done_.written.push_back(file_->finish());
  if (parquet_)
    std::ranges::copy(parquet_->columns_in_nanoseconds(), std::back_inserter(done_.in_nanoseconds));
  parquet_.reset();
  file_.reset();
}

file_reports export_files::finish() {
  if (file_) end_file();
  return std::exchange(done_, {});
}

}  // namespace sixty::lake
