// Cuts and converts any bytes, under a dialect and rules that the first two choose. `scripts/fuzz` runs it.
#include "actors/lib/text/chunk_converter.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"
#include "tests/fuzz/targets.hpp"

using namespace sixty;

namespace {

const std::vector<dialect> dialects{
    {}, {"|", "\r\n", ""}, {"~~", "\r"}, {";", "|\n", "<>"}, {"", "\n", "", {2, 3, 4}}};

std::vector<column_definition> columns_from(std::size_t first) {
  const std::array types{sql_type::of(type_id::int_),
                         sql_type::sized(type_id::nchar, 3),
                         sql_type::decimal(9, 2),
                         sql_type::of(type_id::date),
                         sql_type::sized(type_id::varchar, 40),
                         sql_type::of(type_id::datetime),
                         sql_type::of(type_id::float_),
                         sql_type::of(type_id::bit),
                         sql_type::sized(type_id::binary, 2),
                         sql_type::of(type_id::datetimeoffset),
                         sql_type::decimal(38, 9),
                         sql_type::of(type_id::uniqueidentifier),
                         sql_type::of(type_id::money),
                         sql_type::of(type_id::time),
                         sql_type::of(type_id::smalldatetime),
                         sql_type::of(type_id::bigint)};
  return {{1, "a", types.at(first % types.size())},
          {2, "b", types.at((first + 1) % types.size())},
          {3, "c", types.at((first + 2) % types.size()), false}};
}

/// The rows and the rejects.
std::pair<std::size_t, std::size_t> convert(std::string_view text, const text_format& format,
                                            const std::vector<column_definition>& columns) {
  byte_buffer chunk;
  chunk.append(text);
  std::memset(chunk.data() + text.size(), 0, byte_buffer::slack);
  std::pair<std::size_t, std::size_t> counts;
  for (text::chunk_converter converter(chunk.view(), 1, format, columns, ~std::uint64_t{0});
       !converter.at_end();) {
    const auto rows = converter.next_batch(256);
    for (std::size_t i = 0; rows && i < columns.size(); ++i) {
      if (rows->columns[i].values.size() < rows->rows * width_of(rows->columns[i].held) ||
          (columns[i].type.is_text() && !is_utf8(rows->columns[i].text))) {
        std::abort();
      }
    }
    counts.first += rows ? rows->rows : 0;
    for (const auto& rejected : converter.take_rejects()) {
      if (rejected.is_fatal) return {0, std::string_view::npos};
      ++counts.second;
    }
  }
  return counts;
}

}  // namespace

void sixty::test::fuzz_converter(std::string_view bytes) {
  if (bytes.size() < 2) return;
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  const auto columns = columns_from(data[0] % 16);
  const text_format format{
      .cut = dialects[data[0] / 16 % dialects.size()],
      .field_count = 3,
      .sources = {{0}, {1}, {2}},
      .values = {static_cast<date_order>(data[1] % 7), static_cast<decimal_mark>(data[1] / 7 % 3),
                 static_cast<loader_rules>(data[1] / 21 % 3)},
      .trims_text = data[1] >= 192,
      .skips_empty_rows = data[1] % 2 == 0};
  const std::string_view text = bytes.substr(2);
  // Wherever the loader cuts it, the parts give what the whole does.
  const std::size_t cut = text::whole_records_length(text.substr(0, text.size() / 2), format.cut);
  const auto whole = convert(text, format, columns);
  const auto first = convert(text.substr(0, cut), format, columns);
  const auto second = convert(text.substr(cut), format, columns);
  if (whole.second != std::string_view::npos &&
      whole != std::pair(first.first + second.first, first.second + second.second)) {
    std::abort();
  }
}
