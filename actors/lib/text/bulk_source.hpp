#pragma once

#include "actors/lib/text/block_source.hpp"
#include "actors/lib/text/byte_source.hpp"
#include "messages/plan/load_options.hpp"

// A driver's bulk rows reach their loader through a pipe, as frames. The first has the types that the driver
// sends, each of the next has a batch, and the last is empty. A stream that lacks the last loads nothing.
namespace sixty::text {

/// It ends the name of such a pipe.
inline constexpr std::string_view bulk_suffix = ".bulk-rows";

byte_buffer opening_frame(std::span<const sql_type> types);
byte_buffer frame_of(const batch& rows);
byte_buffer closing_frame();

/// Passes on as they are the columns that have the table's types. It spells the others, which are then
/// converted as a file's fields are.
class bulk_source : public block_source {
 public:
  bulk_source(source_ptr frames, load_options options);

  text_format format_for(const std::vector<column_definition>& columns) const override;
  bool fits(const text_format& format) const override { return format.field_count <= types_.size(); }
  void check_fits(const text_format& format) const override;
  byte_buffer next(const text_format& format, const std::vector<column_definition>& columns,
                   std::size_t size) override;
  std::uint64_t rows_given() const override { return rows_given_; }

 private:
  void read_frame();
  void read_batch();
  void put_column(byte_buffer& chunk, const batch& rows, const column_source& source,
                  const column_definition& column) const;

  source_ptr frames_;
  load_options options_;
  std::vector<sql_type> types_;
  byte_buffer frame_;
  bool is_closed_ = false;
  /// A view of the frame, and how many of its rows have been given.
  batch waiting_;
  std::size_t passed_ = 0;
  std::uint64_t rows_given_ = 0;
};

}  // namespace sixty::text
