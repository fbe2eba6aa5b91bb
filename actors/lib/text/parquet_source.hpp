#pragma once

#include "actors/lib/segment/file_reader.hpp"
#include "actors/lib/text/block_source.hpp"
#include "actors/lib/text/load_files.hpp"

namespace sixty::text {

/// Whether a Parquet file's columns go to the table's in order, whatever their names.
inline bool goes_by_position(const load_options& options) {
  return options.values.rules != loader_rules::sixty || options.skip.has_value();
}

/// Throws for a pipe, since Parquet is read from its end.
std::shared_ptr<const parquet::footer> footer_of(const os::readable_ptr& opened);
std::string name_in_table(const parquet::file_column& column);

class parquet_source : public block_source {
 public:
  /// The row groups of that piece of a file, or all of them.
  parquet_source(const load_files& files, std::size_t file, const os::readable_ptr& opened);
  parquet_source(const load_files& files, os::readable_ptr opened,
                 const std::shared_ptr<const parquet::footer>& read, parquet::group_range groups);

  /// By name, unless none of its columns has one of theirs.
  text_format format_for(const std::vector<column_definition>& columns) const override;
  bool fits(const text_format& format) const override {
    return format.field_count == reader_.columns().size();
  }
  void check_fits(const text_format& format) const override;
  byte_buffer next(const text_format& format, const std::vector<column_definition>& columns,
                   std::size_t size) override;
  std::uint64_t rows_given() const override { return reader_.rows_passed(); }

 private:
  parquet_source(const load_files& files, const input_file& input, const os::readable_ptr& opened,
                 const std::shared_ptr<const parquet::footer>& read);

  void choose_columns(const text_format& format);
  void add_utc_offsets(std::span<const parquet::cell> offsets, const sql_type& type);
  std::vector<column_source> sources_by_name(const std::vector<column_definition>& columns) const;
  std::size_t size_of_rows(const text_format& format, std::size_t rows) const;
  field_column fields_of(const column_source& source, const column_definition& column, std::size_t rows);
  void spell(const parquet::leaf_type& type, std::span<const parquet::cell> cells, const sql_type& column);
  void note_progress();

  parquet::file_reader reader_;
  load_options options_;
  read_progress& progress_;
  std::uint64_t window_;
  bool has_chosen_ = false;
  /// Of its piece of the file.
  std::uint64_t bytes_ = 0;
  std::uint64_t bytes_counted_ = 0;
  byte_buffer nulls_;
  byte_buffer values_;
  byte_buffer text_;
};

}  // namespace sixty::text
