// Reads any bytes as a user's Parquet file and as a segment. `scripts/fuzz` runs it.
#include <sys/mman.h>

#include "actors/lib/segment/segment_cache.hpp"
#include "actors/lib/text/chunk_converter.hpp"
#include "actors/lib/text/parquet_source.hpp"
#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"
#include "tests/fuzz/targets.hpp"

using namespace sixty;

namespace {

/// A few bytes can stand for billions of rows.
constexpr std::uint64_t most_rows = 3000;

void load_file(const os::file& source, const std::string& path, bool as_text) {
  const parquet::file_reader reader(source);
  std::vector<column_definition> columns;
  for (const auto& each : reader.columns()) {
    columns.push_back({.type = as_text ? sql_type::sized(type_id::nvarchar, 99) : each.type.holder});
  }
  const text::load_files files{{path}, {.skip = 1}};
  text::parquet_source rows(files, 0, files.open(0));
  const text_format format = rows.format_for(columns);
  while (rows.rows_given() < most_rows) {
    const byte_buffer chunk = rows.next(format, columns, 16 * kibibyte);
    if (chunk.size() == 0) return;
    text::chunk_converter converter(chunk.view(), 1, format, columns, 9, text::chunk_form::field_blocks);
    while (!converter.at_end()) converter.next_batch(mebibyte);
  }
}

void scan_segment(const std::string& path) {
  parquet::segment_cache cache(0);
  const auto opened = cache.open(path, {});
  if (opened->row_groups().empty() || opened->row_groups()[0].rows > most_rows) return;
  for (std::int32_t id = 1;; ++id) {
    const auto column = opened->read(0, {id}, false);
    value ignored;
    for (std::size_t row = 0; row < opened->row_groups()[0].rows; ++row)
      vectors::read_value(*column, row, ignored);
  }
}

}  // namespace

void sixty::test::fuzz_parquet(std::string_view bytes) {
  const os::file source(::memfd_create("parquet", MFD_CLOEXEC), "parquet");
  source.write(bytes);
  const std::string path = fmt::format("/proc/self/fd/{}", source.descriptor());
  for (const auto& fault :
       {attempt([&] { load_file(source, path, false); }), attempt([&] { load_file(source, path, true); }),
        attempt([&] { scan_segment(path); })}) {
    if (fault && !is_one_of(fault->number, errc::bad_file, errc::bad_row, errc::damaged_segment))
      std::abort();
  }
}
