// A change with OUTPUT: one query fills a stage, and its sequels then read that.
#include "actors/lib/schema/table_totals.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/script_runner.hpp"

namespace sixty {
namespace {

struct staged_change {
  std::shared_ptr<table_version> stage;
  std::vector<sql::binder::bound_query> sequels;
  std::size_t started = 0;
  statement_outcome outcome;
};

action go_on(const std::shared_ptr<staged_change>& work, statement_outcome ended) {
  if (work->started == 0) {
    for (const auto& each : ended.changes) {
      const auto* added = std::get_if<change::add_segments>(&each);
      for (const auto& written : added != nullptr ? std::span(added->segments) : std::span<const segment>())
        schema::add_written(*work->stage, written);
    }
    // Its files go as any dropped temporary table's do.
    ended.changes.emplace_back(change::drop_table{work->stage->definition.id});
  }
  if (work->started == 1) work->outcome.rows = ended.rows;
  std::ranges::move(ended.changes, std::back_inserter(work->outcome.changes));
  if (work->started == work->sequels.size()) return next::commit{std::move(work->outcome)};
  const auto then = [work](statement_scope& /*scope*/, statement_outcome outcome) {
    return go_on(work, std::move(outcome));
  };
  return next::run_query{
      .query = pending(std::move(work->sequels[work->started++])), .then = then, .is_sequel = true};
}

}  // namespace

preparation prepare_staged(sql::binder::bound_query bound, const preparing& given) {
  if (!bound.sequels.back().write && !given.job->calls.results_table().empty())
    tsql::fail_unsupported(given.where, "OUTPUT without INTO within INSERT ... EXEC");
  const auto locks = locks_to_run(bound);
  const auto work = std::make_shared<staged_change>(bound.stage, std::move(bound.sequels));
  const query_handle query = pending(std::move(bound), given.context.objects.view());
  const auto then = [work](statement_scope& /*scope*/, statement_outcome outcome) {
    return go_on(work, std::move(outcome));
  };
  return {[=](statement_scope& /*scope*/) { return next::run_query{.query = query, .then = then}; }, locks,
          query};
}

}  // namespace sixty
