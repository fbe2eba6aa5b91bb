// CREATE EXTERNAL TABLE AS SELECT. The nodes upload files that no one can see. Only once all have succeeded
// does the session publish them, and then it commits the table.
#include <fmt/chrono.h>

#include <mutex>

#include "actors/lib/lake/export_files.hpp"
#include "actors/lib/lake/list_files.hpp"
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/store/transfers.hpp"
#include "actors/lib/text/load_files.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/external_access.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {
namespace {

/// Its calls are made in the background, and the last may come while another is under way.
class export_folder {
 public:
  export_folder(external_access::place at, std::vector<column_definition> columns, std::uint64_t request,
                storage::cancellation cancelled)
      : at_(std::move(at)),
        cancelled_(std::move(cancelled)),
        wanted_{
            lake::path_under(at_.location, fmt::format("QID{}_{:%Y%m%d_%H%M%S}_{}", request,
                                                       fmt::gmtime(std::time(nullptr)), os::random_token(4))),
            "", at_.format, std::move(columns)} {}

  const file_export& wanted() const { return wanted_; }

  void open() {
    const std::scoped_lock lock(mutex_);
    if (is_cleared_) return;
    if (wanted_.stem.is_local()) wanted_.stem.key = at_.rules.confined(wanted_.stem.key);
    check_is_empty();
    wanted_.drafts = store(cancelled_)->make_drafts(wanted_.stem.key);
  }

  void publish(std::vector<finished_upload> uploads) {
    const std::scoped_lock lock(mutex_);
    if (is_cleared_) return;
    check_is_empty();
    if (uploads.empty()) uploads = write_no_rows();
    for (const auto& each : uploads) published_.push_back(each.key);
    storage::for_each_at_once(uploads.size(), [&](std::size_t i) { store(nullptr)->publish(uploads[i]); });
    if (wanted_.stem.is_local()) store(nullptr)->discard_drafts(std::exchange(wanted_.drafts, ""));
  }

  void clear_away(const std::vector<finished_upload>& uploads) {
    const std::scoped_lock lock(mutex_);
    is_cleared_ = true;
    storage::for_each_at_once(published_.size(),
                              [&](std::size_t i) { store(nullptr)->remove(published_[i]); });
    lake::abandon(wanted_, uploads);
    if (!wanted_.drafts.empty()) store(nullptr)->discard_drafts(wanted_.drafts);
  }

 private:
  std::shared_ptr<storage::object_store> store(storage::cancellation cancelled) const {
    return storage::open_store(at_.location.store, std::move(cancelled));
  }

  /// Otherwise the new table would have other rows than the query's.
  void check_is_empty() const {
    const text::found_files found = lake::list_files(at_.location, at_.rules, cancelled_);
    if (found.files.empty() && found.outdated.empty()) return;
    fail(errc::bad_external, "{} has files already. Name another LOCATION, or delete them.",
         printable(at_.location.name()));
  }

  /// So that the table has something at its location, and other programs can see its columns.
  std::vector<finished_upload> write_no_rows() const {
    storage::spill_space unused;
    lake::export_files file(wanted_, "0", unused, cancelled_);
    file.add({});
    return file.finish().written;
  }

  external_access::place at_;
  storage::cancellation cancelled_;
  std::mutex mutex_;
  file_export wanted_;
  std::vector<std::string> published_;
  bool is_cleared_ = false;
};

void check_exportable(const table_definition& table, const external_format& format, const preparing& given) {
  if (table.external->location.find_first_of("*?[") != std::string::npos) {
    tsql::fail_at(given.where, errc::bad_external,
                  "The LOCATION of an export is a folder, with no *, ? or [ in it.");
  }
  if (!format.is_parquet && format.dates() == date_order::ydm) {
    tsql::fail_at(
        given.where, errc::bad_external,
        "Dates are exported as yyyy-MM-dd, which this DATE_FORMAT would misread. Use another file format.");
  }
}

void check_units_agree(const file_reports& exported) {
  for (const std::uint32_t position : exported.in_nanoseconds) {
    if (std::ranges::count(exported.in_nanoseconds, position) == std::ssize(exported.written)) continue;
    fail(units_amiss, "Column {} has times with seven digits in only some files. CAST it to six digits.",
         position + 1);
  }
}

}  // namespace

preparation prepare_export(sql::binder::bound_query bound, const preparing& given) {
  const table_definition table = *bound.exported;
  const auto& written = std::get<tsql::query_statement>(given.job->instruction().what);
  const external_access::place at =
      external_access(given.session)
          .place_of(*table.external, *given.context.objects.find(written.table).database->rules);
  check_exportable(table, at.format, given);
  if (given.session.work.depth() > 0 || given.session.options.has_implicit_transactions) {
    tsql::fail_at(given.where, errc::bad_external,
                  "CREATE EXTERNAL TABLE AS SELECT cannot be in a transaction, since no rollback could take "
                  "its files back.");
  }
  const auto locks = locks_to_run(bound);
  const query_handle query = pending(std::move(bound), given.context.objects.view());
  const auto run = [=](statement_scope& scope) {
    const auto folder = std::make_shared<export_folder>(at, table.columns, scope.request().id,
                                                        text::cancellation_of(scope.file_progress()));
    scope.clear_up = [folder](const file_reports& exported, const error& fault, bool /*starts_again*/) {
      if (fault.number != errc::commit_in_doubt) folder->clear_away(exported.written);
    };
    const auto commit = [table](statement_scope& own) {
      return next::commit{{{change::create_table{table}}, own.exported.rows_written}};
    };
    const auto publish = [=](statement_scope& own, const statement_outcome& /*outcome*/) {
      check_units_agree(own.exported);
      return next::in_background{[folder, uploads = own.exported.written] { folder->publish(uploads); },
                                 commit};
    };
    return next::in_background{[folder] { folder->open(); },
                               [=](statement_scope& own) {
                                 file_export wanted = folder->wanted();
                                 const auto& needed = own.facts.caution.in_nanoseconds;
                                 wanted.in_nanoseconds.assign(needed.begin(), needed.end());
                                 return next::run_query{query, [](const batch& /*rows*/) {}, publish,
                                                        std::move(wanted)};
                               }};
  };
  return {run, locks, query};
}

}  // namespace sixty
