#include "actors/lib/text/declared_format.hpp"

#include "actors/lib/text/sample.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

std::size_t position_of(const std::string& name, const std::vector<column_definition>& columns) {
  std::vector<std::string> known;
  for (const auto& column : columns) {
    if (same_name(column.name, name)) return known.size();
    known.push_back(column.name);
  }
  fail(errc::unknown_column, "The table has no column {}.{}", quoted_excerpt(name), suggestion(name, known));
}

}  // namespace

text_format declared_format(const text_sample& sample, const std::string& row_end,
                            const load_options& options, const std::vector<column_definition>& columns) {
  text_format format{options.cut_by(options.delimiter.value_or(""), row_end),
                     0,
                     std::vector<column_source>(columns.size()),
                     options.null_token,
                     options.values,
                     options.trims_text};
  format.has_typed_fields = options.has_typed_fields;
  for (std::size_t i = 0; i < columns.size() && options.columns.empty(); ++i) {
    format.sources[i].field = static_cast<std::int32_t>(i);
  }
  for (const auto& [name, source, width] : options.columns) {
    if (std::exchange(format.sources[position_of(name, columns)], source).field != column_source::absent) {
      fail(errc::column_inserted_twice, "The column {} is listed twice.", quoted_excerpt(name));
    }
    if (width > 0) format.cut.widths.push_back(width);
  }
  for (const auto& [name, order] : options.date_orders) {
    format.sources[position_of(name, columns)].dates = order;
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    column_source& source = format.sources[i];
    if (source.field == column_source::absent) source.fallback = columns[i].initial;
    if (source.field == column_source::absent && !source.fallback && !columns[i].nullable) {
      fail(errc::null_not_allowed, "The list of columns lacks {}, which is NOT NULL.",
           quoted_excerpt(columns[i].name));
    }
    format.field_count = std::max<std::uint32_t>(format.field_count, source.field + 1);
  }
  check_marks(format.cut);
  // With a list of columns, a file may have fields after the last that is wanted.
  if (!options.columns.empty() && format.cut.widths.empty()) {
    const auto records = sample_records(sample, format.cut, 1);
    if (!records.empty()) {
      format.field_count = std::max<std::uint32_t>(format.field_count, records[0].fields.size());
    }
  }
  return format;
}

}  // namespace sixty::text
