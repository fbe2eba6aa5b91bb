#include "actors/lib/text/parquet_columns.hpp"

#include <algorithm>

#include "actors/lib/text/parquet_source.hpp"
#include "messages/types/names.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

sql_type any_text() { return sql_type::sized(type_id::nvarchar, sql_type::max_length); }

sql_type holder_of_both(const sql_type& left, const sql_type& right) {
  const sql_type& higher = left.id > right.id ? left : right;
  if (left == right || (left.is_whole() && right.is_whole())) return higher;
  if (left.is_exact() && right.is_exact()) {
    const int scale = std::max(left.scale, right.scale);
    const int precision = std::max(left.precision - left.scale, right.precision - right.scale) + scale;
    return precision <= sql_type::max_precision ? sql_type::decimal(precision, scale) : any_text();
  }
  if (left.is_number() && right.is_number()) return sql_type::of(type_id::float_);
  const auto has_date = [](const sql_type& type) { return type.is_temporal() && type.id != type_id::time; };
  if (has_date(left) && has_date(right)) return higher;
  return left.is_binary() || right.is_binary() ? sql_type::sized(type_id::varbinary, sql_type::max_length)
                                               : any_text();
}

bool reads_as_text(parquet::cell bytes) {
  const auto is_control = [](unsigned char next) {
    return next < ' ' && next != '\t' && next != '\n' && next != '\r';
  };
  return is_utf8(bytes) && std::ranges::none_of(bytes, is_control);
}

std::vector<sql_type> types_in(parquet::file_reader& reader, const load_files& files) {
  std::vector<sql_type> types;
  std::vector<std::size_t> may_be_text;
  for (const parquet::file_column& column : reader.columns()) {
    if (column.type.meaning == parquet::leaf_type::kind::unannotated) may_be_text.push_back(types.size());
    types.push_back(column.type.holder);
  }
  std::vector<bool> is_read(types.size());
  for (const std::size_t column : may_be_text) is_read[column] = true;
  reader.read_only(std::move(is_read), files.window);
  while (const std::size_t rows = may_be_text.empty() ? 0 : reader.peek()) {
    if (files.progress->cancelled) fail(errc::cancelled, "The load was cancelled.");
    std::erase_if(may_be_text, [&](std::size_t column) {
      return !std::ranges::all_of(reader.cells(column).first(rows), reads_as_text);
    });
    reader.pass(rows);
  }
  for (const std::size_t column : may_be_text) types[column] = any_text();
  return types;
}

void add_columns_of(const os::readable_ptr& opened, const load_files& files,
                    std::vector<column_definition>& columns) {
  parquet::file_reader reader(opened, footer_of(opened), {0, SIZE_MAX});
  const std::vector<sql_type> types = types_in(reader, files);
  for (std::size_t i = 0; i < types.size(); ++i) {
    const std::string name = name_in_table(reader.columns()[i]);
    const auto known =
        goes_by_position(files.options)
            ? columns.begin() + i
            : std::ranges::find_if(columns, [&](const auto& each) { return same_name(each.name, name); });
    if (known == columns.end()) {
      columns.push_back({static_cast<std::int32_t>(columns.size() + 1), name, types[i]});
    } else {
      known->type = holder_of_both(known->type, types[i]);
    }
  }
}

}  // namespace

std::vector<column_definition> parquet_columns(const load_files& files) {
  std::vector<column_definition> columns;
  for (std::size_t file = 0; file < files.inputs.size(); ++file) {
    about_file(files.inputs[file].name, [&] {
      const os::readable_ptr opened = files.open(file);
      if (files.is_parquet(file, opened))
        add_columns_of(opened ? with_footer_ahead(opened) : nullptr, files, columns);
    });
  }
  return columns;
}

}  // namespace sixty::text
