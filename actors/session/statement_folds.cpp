// The part of statement_driver that adds the upkeep of materialized views to a commit.
#include "actors/lib/schema/view_coverage.hpp"
#include "actors/lib/sql/explain/plan_query.hpp"
#include "actors/lib/sql/materialized/keep_view.hpp"
#include "actors/session/statement_driver.hpp"

namespace sixty {

void statement_driver::fold_views(next::commit wanted) {
  std::set<object_id> tables = session_->work.changed_tables();
  tables.merge(scope().upkept_tables);
  if (tables.empty()) return commit_now(std::move(wanted));
  const snapshot& view = *session_->work.view();
  const std::vector<const object_rule*> views = schema::views_over(tables, view);
  if (views.empty()) return commit_now(std::move(wanted));
  // The steps tell of the views' other tables, and of their other rows.
  if (const schema::rights held(view, session_->who()); !held.is_administrator()) {
    const auto is_hidden = [&](object_id table) {
      return held.is_kept_from_rows(sql::binder::locate(view, table).securable());
    };
    scope().request().has_private_steps = true;
    for (const object_rule* each : views)
      statement_->facts->has_hidden_rows |= std::ranges::any_of(each->materialized->tables, is_hidden);
  }
  std::ranges::transform(views, std::back_inserter(statement_->views_to_fold), &object_rule::id);
  statement_->after_views = std::move(wanted);
  scope().is_past_retry = true;
  fold_next_view();
}

void statement_driver::fold_next_view() {
  if (statement_->views_to_fold.empty())
    return commit_now(std::exchange(statement_->after_views, std::nullopt).value());
  const auto fold = std::make_shared<sql::materialized::fold>();
  const query_handle query = pending({});
  const auto plan = [fold, query, id = statement_->views_to_fold.back(), view = session_->work.view(),
                     shape = link_.shape] {
    *fold = sql::materialized::next_fold(id, *view);
    if (fold->query) query->plan = sql::explain::plan_query(std::move(*fold->query), shape);
  };
  state_ = state::in_background;
  in_background(plan, [this, fold, query] {
    if (query->plan) {
      const auto keep = [fold](statement_scope& /*scope*/, statement_outcome written) {
        return next::commit{{fold->changes(std::move(written.changes))}};
      };
      return perform(next::run_query{.query = query, .then = keep, .is_sequel = true});
    }
    session_->work.add(fold->changes({}));
    statement_->views_to_fold.pop_back();
    fold_next_view();
  });
}

// A view is right without its fold, and one row that its query fails on must not stop all loads.
bool statement_driver::give_up_fold(const error& fault) {
  if (!statement_->after_views || scope().builds_views || fault.number == errc::cancelled) return false;
  if (statement_->run) link_.release_everywhere();
  statement_->run.reset();
  leaves_garbage_ = true;
  link_.retire_steps();
  ++ticket_;
  link_.recorder.stop_waiting();
  link_.client.tell(
      notice{fmt::format("A materialized view could not be stored, because of error {}. Until it is, its "
                         "queries read its tables.",
                         static_cast<int>(fault.number))});
  statement_->views_to_fold.pop_back();
  fold_next_view();
  return true;
}

}  // namespace sixty
