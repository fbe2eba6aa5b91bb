// Answering a query from the result cache, and filling that.
#include <algorithm>

#include "actors/host/result_cache.hpp"
#include "actors/lib/sql/ir/fingerprint.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/job_link.hpp"
#include "actors/session/session_state.hpp"
#include "actors/session/statement_facts.hpp"

namespace sixty {
namespace {

// Why a result is not cached, as result_cache_hit has it.
constexpr int off_for_database = 1;
constexpr int off_for_session = 2;
constexpr int reads_no_table = 4;
constexpr int reads_passing_rows = 16;
constexpr int differs_each_time = 32;
constexpr int too_large = 64;

class cached_run : public statement_run {
 public:
  cached_run(result_stream& client, std::vector<sql_type> types, std::shared_ptr<const cached_result> result)
      : client_(client), types_(std::move(types)), result_(std::move(result)) {}

  void deliver() override {
    while (sent_ < result_->batches.size() && client_.has_room())
      client_.send_rows(types_, result_->batches[sent_++]);
  }
  std::optional<statement_outcome> take_outcome() override {
    return sent_ == result_->batches.size() ? std::optional(statement_outcome{{}, result_->rows})
                                            : std::nullopt;
  }

 private:
  result_stream& client_;
  std::vector<sql_type> types_;
  std::shared_ptr<const cached_result> result_;
  std::size_t sent_ = 0;
};

int reasons_against(const sql::fingerprint& query, bool reads_clock, const statement_facts& facts) {
  const auto passes = [](const table_ptr& each) {
    return each->definition.id < 0 || each->definition.external;
  };
  const int reasons =
      (facts.reads_system_views || std::ranges::any_of(query.tables, passes) ? reads_passing_rows : 0) +
      (reads_clock || query.is_volatile ? differs_each_time : 0);
  return reasons + (query.tables.empty() && !facts.reads_system_views ? reads_no_table : 0);
}

preparation noting(int outcome, preparation prepared) {
  prepared.run = [outcome, run = std::move(prepared.run)](statement_scope& scope) {
    scope.request().result_cache_hit = outcome;
    return run(scope);
  };
  return prepared;
}

preparation answer_with(const std::shared_ptr<const cached_result>& found,
                        const sql::binder::bound_query& query) {
  std::vector<std::string> names;
  std::vector<sql_type> types;
  for (const auto& output : query.select.outputs) {
    names.push_back(output.name);
    types.push_back(query.types[output.id]);
  }
  const auto start = [found, names = std::move(names), types = std::move(types)](statement_scope& scope) {
    refuse_watcher(scope.session);
    scope.session.begin_implicitly();
    scope.link.client.send_columns(names, types, found->rows == 0);
    return std::make_unique<cached_run>(scope.link.client, types, found);
  };
  return {[start](statement_scope& /*scope*/) { return next::run_here{start}; }, locks_to_run(query)};
}

preparation keeping_result(const result_cache::key& key, preparation prepared) {
  prepared.run = [key, run = std::move(prepared.run)](statement_scope& scope) {
    result_cache& cache = *scope.session.settings.results;
    const auto result = std::make_shared<cached_result>();
    scope.link.client.show_rows_to([result, largest = cache.largest_result()](const batch& rows) {
      result->rows += rows.rows;
      result->bytes += rows.size() + sizeof(batch);
      // A copy, since a batch may keep a much larger buffer.
      result->bytes <= largest ? result->batches.push_back(concatenate({&rows, 1})) : result->batches.clear();
    });
    scope.when_ended = [key, result, &cache, &scope] {
      if (result->bytes <= cache.largest_result()) return cache.keep(key, result);
      scope.request().result_cache_hit = -too_large;
    };
    return run(scope);
  };
  return prepared;
}

}  // namespace

preparation prepare_cached(sql::binder::bound_query bound, const preparing& given,
                           const std::function<preparation(sql::binder::bound_query)>& run) {
  const database_entry& database = given.context.objects.current_database();
  const int switches = (database.rules->settings.caches_results ? 0 : off_for_database) +
                       (given.session.options.caches_results ? 0 : off_for_session);
  if (switches == off_for_database) return run(std::move(bound));
  if (switches != 0) return noting(-switches, run(std::move(bound)));
  sql::fingerprint query(bound.select, bound.types);
  if (const int reasons = reasons_against(query, bound.reads_clock, *given.facts); reasons != 0)
    return noting(-reasons, run(std::move(bound)));
  const result_cache::key key(std::move(query.bytes), query.tables, database.id);
  if (const auto found = given.session.settings.results->find(key))
    return noting(1, answer_with(found, bound));
  return noting(0, keeping_result(key, run(std::move(bound))));
}

}  // namespace sixty
