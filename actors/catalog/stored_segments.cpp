#include "actors/catalog/stored_segments.hpp"

#include <deque>

#include "actors/lib/schema/table_totals.hpp"

namespace sixty {
namespace {

std::shared_ptr<const row_marks> read_marks(sqlite::database& file, std::int64_t segment_id) {
  row_marks all;
  file.run(
      "SELECT is_bitmap, marks FROM deleted_rows WHERE segment_id = ?", {segment_id}, [&](sqlite::row row) {
        const bool is_bitmap = row.integer<bool>();
        const row_marks stored{row.bytes()};
        for (std::size_t i = 0; !is_bitmap && i < stored.bits.size() / sizeof(std::uint32_t); ++i) {
          all.add(load<std::uint32_t>(stored.bits.data(), i));
        }
        for (const std::uint32_t position : is_bitmap ? stored.positions() : std::vector<std::uint32_t>()) {
          all.add(position);
        }
      });
  return all.count == 0 ? nullptr : std::make_shared<const row_marks>(std::move(all));
}

std::shared_ptr<const segment> read_segment(sqlite::database& file, const table_definition& table,
                                            sqlite::row& row) {
  const std::int64_t id = row.integer();
  segment read{
      {row.integer<std::uint32_t>(), row.text(), row.integer<std::uint64_t>(), row.integer<std::uint64_t>()},
      row.integer<std::uint64_t>()};
  read.partition = row.integer<std::uint32_t>();
  read.deleted = read_marks(file, id);
  const auto stored = std::make_shared<std::deque<std::string>>();
  file.run(
      "SELECT column_id, nulls, bytes, least, greatest, sketch, commonest, commonest_rows, text_traits, "
      "delta FROM "
      "segment_columns WHERE segment_id "
      "= ? ORDER BY column_id",
      {id}, [&](sqlite::row column) {
        read.columns.push_back({column.integer<std::int32_t>(),
                                column.integer<std::uint64_t>(),
                                column.integer<std::uint64_t>(),
                                column.bytes(),
                                column.bytes(),
                                {column.bytes()},
                                column.bytes(),
                                column.integer<std::uint64_t>(),
                                column.integer<std::uint8_t>()});
        if (stored->emplace_back(column.text()).empty()) return;
        if (!read.delta) read.delta = {static_cast<std::uint32_t>(read.rows), {}, stored};
        const std::size_t position = table.position_of(read.columns.back().column_id);
        // A column that has been dropped keeps its place.
        if (position == table.columns.size()) return void(read.delta->columns.emplace_back());
        const layout held = table.columns[position].type.held_as();
        read.delta->columns.push_back(
            column_view::over(stored->back(), held, read.columns.back().nulls > 0, read.rows));
      });
  return std::make_shared<const segment>(std::move(read));
}

}  // namespace

void insert_segment(sqlite::database& file, object_id table, const segment& added, std::uint64_t commit) {
  const std::int64_t id =
      file.integer("INSERT INTO segments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, ?) RETURNING id",
                   {table, added.file.distribution, added.file.name, added.file.bytes, added.file.checksum,
                    added.rows, commit, added.partition});
  for (std::size_t i = 0; i < added.columns.size(); ++i) {
    const column_statistics& column = added.columns[i];
    sqlite::blob delta;
    if (added.delta) {
      const column_view& values = added.delta->columns[i];
      // A part of a batch may have marks that are all zero, and they are read back only if there is a NULL.
      const std::string_view nulls = column.nulls > 0 ? values.nulls : std::string_view();
      for (const auto part : {nulls, values.values, values.text}) {
        delta.insert(delta.end(), part.begin(), part.end());
      }
    }
    file.run("INSERT INTO segment_columns VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
             {id, column.column_id, column.nulls, column.bytes, column.least, column.greatest,
              column.sketch.registers, delta, column.commonest, column.commonest_rows, column.text_traits});
  }
}

void insert_marks(sqlite::database& file, const std::string& segment_name, const row_marks& marks) {
  const bool is_bitmap = marks.bits.size() < marks.count * sizeof(std::uint32_t);
  const auto positions = is_bitmap ? std::vector<std::uint32_t>() : marks.positions();
  const auto* listed = reinterpret_cast<const std::uint8_t*>(positions.data());
  const sqlite::blob bytes =
      is_bitmap ? marks.bits : sqlite::blob(listed, listed + positions.size() * sizeof(std::uint32_t));
  file.run("INSERT INTO deleted_rows SELECT id, ?, ? FROM segments WHERE name = ?",
           {is_bitmap, bytes, segment_name});
}

std::vector<segment_file> read_segment_files(sqlite::database& file) {
  std::vector<segment_file> files;
  file.run(
      "SELECT distribution, name, bytes, checksum FROM segments WHERE removed_by IS NULL AND NOT EXISTS "
      "(SELECT 1 FROM segment_columns WHERE segment_id = segments.id AND length(delta) > 0)",
      {}, [&](sqlite::row row) {
        files.push_back({row.integer<std::uint32_t>(), row.text(), row.integer<std::uint64_t>(),
                         row.integer<std::uint64_t>()});
      });
  return files;
}

void read_segments(sqlite::database& file, table_version& table) {
  file.run(
      "SELECT id, distribution, name, bytes, checksum, row_count, partition FROM segments WHERE table_id = ? "
      "AND removed_by IS NULL ORDER BY id",
      {table.definition.id},
      [&](sqlite::row row) { schema::add_segment(table, read_segment(file, table.definition, row)); });
}

}  // namespace sixty
