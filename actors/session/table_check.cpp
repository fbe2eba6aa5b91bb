#include "actors/session/table_check.hpp"

#include "actors/lib/sql/parser/parser.hpp"
#include "messages/base/words.hpp"
#include "messages/protocol/distribution.hpp"

namespace sixty {

checksum_run::checksum_run(job_link& link, const table_version& table,
                           std::shared_ptr<std::vector<std::string>> faults)
    : flow_(link.reserve_steps(1)), faults_(std::move(faults)) {
  std::map<distribution_id, std::vector<segment_file>> files;
  for (const auto& each : table.segments) {
    if (!each->delta) files[each->file.distribution].push_back(each->file);
  }
  awaited_ = files.size();
  for (auto& [id, own] : files) {
    link.session.send<distribution_interface>(link.shape.address_of(id),
                                              check_segments{flow_, std::move(own)});
  }
}

void checksum_run::on(const segments_checked& checked) {
  if (checked.flow != flow_) return;
  faults_->insert(faults_->end(), checked.faults.begin(), checked.faults.end());
  --awaited_;
}

std::optional<statement_outcome> checksum_run::take_outcome() {
  return awaited_ == 0 ? std::optional(statement_outcome()) : std::nullopt;
}

sql::binder::bound_query placement_check::query(const snapshot& view) const {
  const table_definition& defined = table_->definition;
  std::vector<std::string> keys;
  keys.reserve(defined.hash_columns.size());
  for (const std::int32_t id : defined.hash_columns) {
    keys.push_back(bracketed(defined.columns[defined.position_of(id)].name));
  }
  const sql::binder::found_table found = sql::binder::locate(view, defined.id);
  const tsql::script code = tsql::parse_batch(fmt::format(
      "SELECT place, home, COUNT_BIG(*) FROM (SELECT {} / CAST({} AS bigint) AS place, CAST({} AS bigint) AS "
      "home FROM {}) placed GROUP BY place, home",
      bracketed(sql::binder::row_id_name), std::int64_t{1} << row_id_shift,
      keys.empty() ? "0" : fmt::format("DISTRIBUTION_OF({})", join(keys, ", ")), found.bracketed_name()));
  return sql::binder::bind_statement(std::get<tsql::query_statement>(code.instructions.at(0).what),
                                     sql::binder::object_names(view, found.database->name).unfiltered(),
                                     {.shows_row_ids = true});
}

void placement_check::take(const batch& rows) {
  for (std::size_t row = 0; row < rows.rows; ++row) {
    const auto cell = [&](std::size_t column) {
      return load<std::uint64_t>(rows.columns[column].values.data(), row);
    };
    counted_.at(cell(0)) += cell(2);
    if (cell(1) != 0 && cell(1) != table_->segments[cell(0)]->file.distribution) {
      misplaced_[cell(0)] += cell(2);
    }
  }
}

std::vector<std::string> placement_check::faults() const {
  std::vector<std::string> found;
  for (std::size_t i = 0; i < counted_.size(); ++i) {
    const segment& each = *table_->segments[i];
    const std::string name =
        fmt::format("The segment {} of distribution {}", each.file.name, each.file.distribution);
    if (counted_[i] != each.live_rows()) {
      found.push_back(fmt::format("{} has {}, and the catalog says {}.", name, counted(counted_[i], "row"),
                                  each.live_rows()));
    }
    if (misplaced_[i] > 0) {
      found.push_back(
          fmt::format("{} has {} whose key belongs elsewhere. ALTER TABLE ... REBUILD puts them there.", name,
                      counted(misplaced_[i], "row")));
    }
  }
  return found;
}

}  // namespace sixty
