#include "actors/catalog/stored_segments.hpp"

#include "actors/lib/schema/shared_segments.hpp"
#include "actors/lib/schema/table_totals.hpp"
#include "messages/base/varints.hpp"

namespace sixty {
namespace {

/// Each run is the step from the partition before it, and its rows.
sqlite::blob pack_runs(const std::vector<partition_run>& runs) {
  sqlite::blob packed;
  for (std::int64_t last = 0; const auto& run : runs) {
    append_signed_varint(packed, run.partition - std::exchange(last, run.partition));
    append_varint(packed, run.rows);
  }
  return packed;
}

std::vector<partition_run> unpack_runs(const sqlite::blob& packed) {
  std::vector<partition_run> runs;
  std::uint32_t partition = 0;
  for (varint_reader in{packed}; !in.rest.empty();) {
    partition += static_cast<std::uint32_t>(in.next_signed());
    runs.push_back({partition, in.next<std::uint32_t>()});
  }
  runs.shrink_to_fit();
  return runs;
}

/// A delta is each of its columns' size and bytes.
void append_delta_column(sqlite::blob& delta, std::initializer_list<std::string_view> parts) {
  std::size_t size = 0;
  for (const auto part : parts) size += part.size();
  append_varint(delta, size);
  for (const auto part : parts) delta.insert(delta.end(), part.begin(), part.end());
}

sqlite::blob pack_delta(const segment& stored) {
  sqlite::blob packed;
  for (const auto& column : stored.delta ? stored.columns.unpack() : std::vector<column_summary>()) {
    const column_view& values = stored.delta->columns.at(column.position);
    // A part of a batch may have marks that are all zero, and they are read back only if there is a NULL.
    append_delta_column(packed,
                        {column.nulls > 0 ? values.nulls : std::string_view(), values.values, values.text});
  }
  return packed;
}

std::shared_ptr<const batch> unpack_delta(sqlite::blob packed, const segment& of,
                                          const table_definition& table) {
  if (packed.empty()) return nullptr;
  // Text is read a little past its end.
  packed.resize(packed.size() + byte_buffer::slack);
  const auto owner = std::make_shared<const sqlite::blob>(std::move(packed));
  batch rows{static_cast<std::uint32_t>(of.rows), {}, owner};
  varint_reader in{*owner};
  for (const auto& column : of.columns.unpack()) {
    const auto bytes = in.take(in.next());
    const std::size_t position = table.position_of(column.column_id);
    // A column that has been dropped keeps its place.
    rows.columns.push_back(
        position == table.columns.size()
            ? column_view()
            : column_view::over({reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                                table.columns[position].type.held_as(), column.nulls > 0, of.rows));
  }
  return std::make_shared<const batch>(std::move(rows));
}

/// By segment id.
std::map<std::int64_t, row_marks> read_marks(sqlite::database& file, object_id table) {
  std::map<std::int64_t, row_marks> all;
  file.run(
      "SELECT segment_id, is_bitmap, marks FROM segments JOIN deleted_rows ON segment_id = id WHERE table_id "
      "= ?",
      {table}, [&](sqlite::row row) {
        row_marks& marks = all[row.integer()];
        const bool is_bitmap = row.integer<bool>();
        const row_marks stored{row.bytes()};
        for (std::size_t i = 0; !is_bitmap && i < stored.bits.size() / sizeof(std::uint32_t); ++i) {
          marks.add(load<std::uint32_t>(stored.bits.data(), i));
        }
        for (const std::uint32_t position : is_bitmap ? stored.positions() : std::vector<std::uint32_t>()) {
          marks.add(position);
        }
      });
  return all;
}

segment_file read_file(sqlite::row& row) {
  return {row.integer<std::uint32_t>(), row.text(), row.integer<std::uint64_t>(),
          row.integer<std::uint64_t>()};
}

void write_sketch(sqlite::database& file, object_id table, std::int32_t column_id,
                  const distinct_sketch& sketch) {
  file.run("INSERT OR REPLACE INTO sketches VALUES (?, ?, ?)", {table, column_id, sketch.registers});
}

/// Merges its sketches into `sketches`, by column id.
void pack_columns_of(sqlite::database& file, std::int64_t segment_id,
                     std::map<std::int32_t, distinct_sketch>& sketches) {
  std::vector<column_statistics> columns;
  sqlite::blob delta;
  file.run(
      "SELECT column_id, nulls, bytes, least, greatest, sketch, commonest, commonest_rows, text_traits, "
      "delta "
      "FROM segment_columns WHERE segment_id = ? ORDER BY column_id",
      {segment_id}, [&](sqlite::row row) {
        columns.push_back({row.integer<std::int32_t>(),
                           row.integer<std::uint64_t>(),
                           row.integer<std::uint64_t>(),
                           row.bytes(),
                           row.bytes(),
                           {row.bytes()},
                           row.bytes(),
                           row.integer<std::uint64_t>(),
                           row.integer<std::uint8_t>()});
        sketches[columns.back().column_id].merge(columns.back().sketch);
        if (const std::string values = row.text(); !values.empty()) append_delta_column(delta, {values});
      });
  file.run("UPDATE segments SET summaries = ?, delta = ? WHERE id = ?",
           {packed_summaries::of(columns).bytes, delta, segment_id});
}

}  // namespace

void insert_segment(sqlite::database& file, object_id table, const segment& added, std::uint64_t commit) {
  file.run(
      "INSERT INTO segments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?)",
      {table, added.file.distribution, added.file.name, added.file.bytes, added.file.checksum, added.rows,
       commit, added.partition, pack_runs(added.runs), added.columns.bytes, pack_delta(added)});
  if (added.live_rows() < added.own_rows())
    insert_marks(file, table, added.file.name, schema::own_marks(added));
}

void insert_marks(sqlite::database& file, object_id table, const std::string& segment_name,
                  const row_marks& marks) {
  const bool is_bitmap = marks.bits.size() < marks.count * sizeof(std::uint32_t);
  const auto positions = is_bitmap ? std::vector<std::uint32_t>() : marks.positions();
  const auto* listed = reinterpret_cast<const std::uint8_t*>(positions.data());
  const sqlite::blob bytes =
      is_bitmap ? marks.bits : sqlite::blob(listed, listed + positions.size() * sizeof(std::uint32_t));
  file.run(
      "INSERT INTO deleted_rows SELECT id, ?, ?, NULL FROM segments WHERE name = ? AND table_id = ? AND "
      "removed_by "
      "IS NULL",
      {is_bitmap, bytes, segment_name, table});
}

void update_runs(sqlite::database& file, object_id table, const segment& shared) {
  file.run("UPDATE segments SET runs = ? WHERE name = ? AND table_id = ? AND removed_by IS NULL",
           {pack_runs(shared.runs), shared.file.name, table});
}

void write_sketches(sqlite::database& file, const table_version* before, const table_version& after) {
  const distinct_sketch empty;
  for (const auto& column : after.statistics) {
    const distinct_sketch* stored = &empty;
    if (before != nullptr) {
      const auto found =
          std::ranges::lower_bound(before->statistics, column.column_id, {}, &column_statistics::column_id);
      if (found != before->statistics.end() && found->column_id == column.column_id) stored = &found->sketch;
    }
    if (stored->registers != column.sketch.registers) {
      write_sketch(file, after.definition.id, column.column_id, column.sketch);
    }
  }
}

std::vector<segment_file> read_segment_files(sqlite::database& file) {
  constexpr std::int64_t first_packed_format = 6;
  const std::string is_file =
      file.integer("PRAGMA user_version") >= first_packed_format
          ? "coalesce(length(delta), 0) = 0"
          : "NOT EXISTS (SELECT 1 FROM segment_columns WHERE segment_id = segments.id AND length(delta) > 0)";
  std::vector<segment_file> files;
  file.run("SELECT DISTINCT distribution, name, bytes, checksum FROM segments WHERE removed_by IS NULL AND " +
               is_file,
           {}, [&](sqlite::row row) { files.push_back(read_file(row)); });
  return files;
}

void read_segments(sqlite::database& file, table_version& table) {
  auto marks = read_marks(file, table.definition.id);
  file.run(
      "SELECT id, distribution, name, bytes, checksum, row_count, partition, runs, summaries, delta FROM "
      "segments "
      "WHERE table_id = ? AND removed_by IS NULL ORDER BY id",
      {table.definition.id}, [&](sqlite::row row) {
        const auto deleted = marks.extract(row.integer());
        segment read{read_file(row), row.integer<std::uint64_t>()};
        read.partition = row.integer<std::uint32_t>();
        read.runs = unpack_runs(row.bytes());
        read.columns = {row.bytes()};
        read.delta = unpack_delta(row.bytes(), read, table.definition);
        if (deleted) read.deleted = std::make_shared<const row_marks>(std::move(deleted.mapped()));
        schema::mark_left_out(read);
        schema::add_segment(table, std::make_shared<const segment>(std::move(read)));
      });
  file.run("SELECT column_id, registers FROM sketches WHERE table_id = ?", {table.definition.id},
           [&](sqlite::row row) {
             const auto column_id = row.integer<std::int32_t>();
             schema::merge_sketch(table, column_id, {row.bytes()});
           });
}

void pack_segment_columns(sqlite::database& file) {
  file.run("SELECT id FROM tables", {}, [&](sqlite::row table) {
    const object_id table_id = table.integer();
    std::vector<std::int64_t> ids;
    file.run("SELECT id FROM segments WHERE table_id = ? AND removed_by IS NULL", {table_id},
             [&](sqlite::row row) { ids.push_back(row.integer()); });
    std::map<std::int32_t, distinct_sketch> sketches;
    for (const std::int64_t id : ids) pack_columns_of(file, id, sketches);
    for (const auto& [column_id, sketch] : sketches) write_sketch(file, table_id, column_id, sketch);
  });
}

}  // namespace sixty
