#include "actors/engine/step_runner.hpp"

#include <limits>

#include "actors/engine/vectors.hpp"
#include "actors/lib/exec/engine_sql.hpp"
#include "actors/lib/values/stored_constants.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

bool same_type(duckdb_logical_type left, duckdb_logical_type right) {
  return duckdb_get_type_id(left) == duckdb_get_type_id(right) &&
         duckdb_decimal_width(left) == duckdb_decimal_width(right) &&
         duckdb_decimal_scale(left) == duckdb_decimal_scale(right);
}

}  // namespace

fs::path local_path(const node& home, const scanned_segment& segment) {
  return segment.holder == home.id ? home.store.path_of(segment.file)
                                   : home.store.copies() / segment.file.name;
}

step_runner::step_runner(duck::database& engine, node& home, flow_id flow, step work)
    : engine_(engine), node_(home), flow_(flow), work_(std::move(work)) {
  for (const auto& input : work_.inputs) {
    if (input.rows) {
      // They came with the step, so they are in memory already.
      static os::memory_budget unbounded(std::numeric_limits<std::int64_t>::max());
      auto given = std::make_shared<exec::moved_set>(unbounded, fs::path());
      given->keep(*input.rows);
      moved_[input.name] = std::make_shared<duck::moved_input>(input.columns, std::move(given));
    }
    if (!input.moved_by_step) continue;
    auto rows = home.moved.open({flow.job, *input.moved_by_step, flow.session});
    if (rows->rows() != input.moved_rows) {
      fail(errc::stream_broken, "{} holds {} moved rows, but {} were sent.", home.name, rows->rows(),
           input.moved_rows);
    }
    moved_[input.name] = std::make_shared<duck::moved_input>(input.columns, std::move(rows));
  }
}

std::string step_runner::select_from(std::span<const scanned_segment> segments,
                                     const std::vector<column_definition>& columns) {
  std::vector<std::string> paths;
  std::vector<std::string> first_ids;
  for (const auto& segment : segments) {
    if (interrupted_) fail(errc::cancelled, "The job was cancelled.");
    const fs::path path = local_path(node_, segment);
    node_.store.verify(path, segment.file);
    paths.push_back(exec::engine_string(duck::without_wildcards(path)));
    first_ids.push_back(std::to_string(segment.first_row_id));
  }
  std::vector<std::string> items;
  for (const auto& column : columns) {
    const std::string computed =
        column.id == row_id_column
            ? fmt::format("CAST([{}] AS BIGINT[])[CAST(file_index AS BIGINT) + 1] + file_row_number AS ",
                          join(first_ids, ", "))
        : column.id > segments[0].last_column
            ? exec::engine_literal(values::initial_value(column), column.type) + " AS "
            : "";
    items.push_back(computed + stored_name(column.id));
  }
  std::string select = fmt::format("SELECT {} FROM read_parquet([{}], hive_partitioning = false)",
                                   join(items, ", "), join(paths, ", "));
  if (segments[0].deleted.count == 0) return select;
  return fmt::format("{} WHERE {}", select,
                     engine_.live_rows().publish(
                         marked_.emplace_back(std::make_shared<const duck::marked_segments>(segments))));
}

std::vector<std::string> step_runner::selects_from_cache(std::vector<scanned_segment>& segments,
                                                         const step_input& input) {
  const std::int32_t last_column = segments[0].last_column;
  if (input.columns.back().id == row_id_column) return {};
  std::set<std::int32_t> stored;
  std::vector<std::string> items;
  for (const auto& column : input.columns) {
    if (column.id <= last_column) stored.insert(column.id);
    items.push_back((column.id > last_column
                         ? exec::engine_literal(values::initial_value(column), column.type) + " AS "
                         : "") +
                    stored_name(column.id));
  }
  duck::table_cache::segment_map wanted;
  for (const auto& each : segments) {
    // A file that has gone bad is reported while a backup may still have it.
    const auto& [file, path] = wanted[each.file.name] = {each.file, local_path(node_, each)};
    if (interrupted_) fail(errc::cancelled, "The job was cancelled.");
    node_.store.verify(path, file);
  }
  std::vector<std::string> selects;
  for (auto& [sql, held] : stored.empty()
                               ? std::vector<duck::table_cache::source>()
                               : engine_.cache()->take({input.table_id, last_column}, stored, wanted)) {
    selects.push_back(fmt::format("SELECT {} FROM {}", join(items, ", "), sql));
    cached_.push_back(std::move(held));
  }
  std::erase_if(segments, [&](const scanned_segment& each) { return !wanted.contains(each.file.name); });
  return selects;
}

std::string step_runner::source_of(step_input& input) {
  std::vector<std::string> selects;
  const auto select = [&](const std::function<std::string(const column_definition&)>& lead,
                          const std::string& rest) {
    std::vector<std::string> items;
    items.reserve(input.columns.size());
    for (const auto& column : input.columns) items.push_back(lead(column) + stored_name(column.id));
    selects.push_back(fmt::format("SELECT {} {}", join(items, ", "), rest));
  };
  if (moved_.contains(input.name)) {
    select([](const auto&) { return ""; }, "FROM " + engine_.moved().publish(moved_.at(input.name)));
  }
  // Files are read together if they have the same columns, and all or none of them have deleted rows.
  const auto kind_of = [](const scanned_segment& segment) {
    return std::pair(segment.last_column, segment.deleted.count > 0);
  };
  std::ranges::stable_sort(input.segments, {}, kind_of);
  for (std::span rest(input.segments); !rest.empty();) {
    const std::size_t alike = std::ranges::upper_bound(rest, kind_of(rest[0]), {}, kind_of) - rest.begin();
    std::vector uncached(rest.begin(),
                         rest.begin() + static_cast<std::ptrdiff_t>(rest[0].deleted.count > 0 ? 0 : alike));
    if (!uncached.empty()) {
      std::ranges::move(selects_from_cache(uncached, input), std::back_inserter(selects));
    }
    // A scan that passes over deleted rows points into the step.
    if (rest[0].deleted.count > 0 || !uncached.empty()) {
      selects.push_back(select_from(uncached.empty() ? rest.first(alike) : uncached, input.columns));
    }
    rest = rest.subspan(alike);
  }
  if (selects.empty()) {
    select([](const auto& column) { return exec::engine_literal({}, column.type) + " AS "; }, "WHERE false");
  }
  return join(selects, " UNION ALL ");
}

void step_runner::execute() {
  engine_in_use_ = engine_.connect(connection_, work_.operations);
  connected_ = true;
  // Without this, several threads stream a large sorted result at once, and its chunks come in any order.
  if (duck::result outcome;
      work_.is_sorted && duckdb_query(connection_.get(), "SET SESSION preserve_insertion_order = true",
                                      outcome.out()) != DuckDBSuccess) {
    engine_.raise(flow_.job, duckdb_result_error(outcome.out()));
  }
  std::vector<std::string> sources;
  sources.reserve(work_.inputs.size());
  for (auto& input : work_.inputs) {
    sources.push_back(fmt::format("{} AS NOT MATERIALIZED ({})", input.name, source_of(input)));
  }
  const std::string sql =
      sources.empty() ? work_.sql : fmt::format("WITH {} {}", join(sources, ", "), work_.sql);

  // Only a prepared statement streams, through a deprecated call, and the engine plans it again when it runs.
  // As a parameter, the SQL is planned once.
  if (duckdb_prepare(connection_.get(), "FROM query($1)", statement_.out()) != DuckDBSuccess ||
      duckdb_bind_varchar(statement_.get(), 1, sql.c_str()) != DuckDBSuccess) {
    engine_.raise(flow_.job, duckdb_prepare_error(statement_.get()));
  }
  if (duckdb_execute_prepared_streaming(statement_.get(), result_.out()) != DuckDBSuccess) {
    engine_.raise(flow_.job, duckdb_result_error(result_.out()));
  }
  // Vectors are copied as they lie, so a type other than the plan's would be read as garbage.
  for (std::size_t i = 0; i < work_.output.size(); ++i) {
    const duck::logical_type given(duckdb_column_logical_type(result_.out(), i));
    if (!same_type(given.get(), duck::logical_type_of(work_.output[i]).get())) {
      engine_.raise(flow_.job,
                    fmt::format("column {} is not {} in {}", i + 1, work_.output[i].name(), work_.sql));
    }
  }
}

std::optional<batch> step_runner::fetch(std::size_t size) {
  std::optional<batch> rows;
  const auto fault = attempt([&] { rows = fetch_rows(size); });
  if (!fault) return rows;
  if (fault->number != errc::io_failed || cached_.empty()) throw failure(*fault);
  for (const auto& each : cached_) engine_.cache()->discard(*each);
  fail(errc::stream_broken, "{} could not read its cache, and has dropped it. Run the statement again.",
       node_.name);
}

std::optional<batch> step_runner::fetch_rows(std::size_t size) {
  if (!connected_) execute();
  if (given_ == fetched_.rows) {
    fetched_ = fetch_chunks(size);
    given_ = 0;
    if (fetched_.rows == 0) return std::nullopt;
    if (fetched_.size() <= 4 * size) return std::exchange(fetched_, {});
  }
  // The engine's chunks are counted in rows, so one of long texts has to be cut up.
  const std::size_t first = given_;
  for (std::size_t bytes = 0; given_ < fetched_.rows && bytes < size; ++given_) {
    for (const auto& column : fetched_.columns) {
      bytes += column.held == layout::bytes ? column.bytes_at(given_).size() : width_of(column.held);
    }
  }
  return slice(fetched_, first, given_ - first);
}

batch step_runner::fetch_chunks(std::size_t size) {
  auto columns = builders_for(work_.output);
  for (std::size_t filled = 0; filled < size && !at_end_;) {
    const duck::owned<duckdb_data_chunk, duckdb_destroy_data_chunk> chunk(duckdb_fetch_chunk(result_.get()));
    at_end_ = chunk.get() == nullptr;
    filled = 0;
    for (std::size_t i = 0; i < columns.size() && !at_end_; ++i) {
      duck::vector_reader(duckdb_data_chunk_get_vector(chunk.get(), i), columns[i].held)
          .append_to(columns[i], duckdb_data_chunk_get_size(chunk.get()));
      filled += columns[i].values.size() + columns[i].text.size();
    }
  }
  // A late error looks like the end of the rows.
  if (const char* late = at_end_ ? duckdb_result_error(result_.out()) : nullptr) {
    engine_.raise(flow_.job, late);
  }
  return finish_batch(std::move(columns));
}

void step_runner::interrupt() {
  interrupted_ = true;
  if (connected_) duckdb_interrupt(connection_.get());
}

}  // namespace sixty
