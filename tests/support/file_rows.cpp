#include "tests/support/file_rows.hpp"

#include "actors/lib/text/chunk_converter.hpp"
#include "actors/lib/text/chunk_reader.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::test {

words rows_of(std::string_view text, const std::vector<column_definition>& columns,
              const load_options& options, std::size_t chunk_size) {
  const scratch_folder folder;
  text::chunk_reader reader({{folder.write("file", text)}, options}, columns, chunk_size);
  words rows;
  const auto fault = attempt([&] {
    while (const auto chunk = reader.next()) {
      text::chunk_converter converter(chunk->text.view, chunk->start.line, *chunk->format, columns, 0,
                                      chunk->form);
      while (!converter.at_end()) {
        const auto made = converter.next_batch(chunk_size);
        for (std::size_t row = 0; made && row < made->rows; ++row) {
          words cells;
          for (value cell; const auto& column : made->columns) {
            column.read(row, cell);
            cells.push_back(values::to_text(cell, columns[cells.size()].type));
          }
          rows.push_back(join(cells, "|"));
        }
      }
      for (const auto& bad : converter.take_rejects()) {
        fail(errc::bad_row, "line {}, field {}: {}{} {}", bad.line, bad.field, bad.problem,
             bad.column.empty() ? "" : " (column " + bad.column + ")", bad.advice);
      }
    }
  });
  return fault ? words{fault->message} : rows;
}

std::string compressed(const std::string& tool, std::string_view text) {
  process packer({tool, "-c"});
  packer.feed(text);
  return packer.finish().output;
}

}  // namespace sixty::test
