#include "actors/session/session_state.hpp"

namespace sixty {

schema::identity session_state::who() const {
  return options.impersonations.empty() ? schema::identity{settings.login_id}
                                        : options.impersonations.back().who;
}

warehouse_scale session_state::scale(const snapshot& view) const {
  return warehouse_scale::in_force(view.server->settings, settings.configured_nodes);
}

void session_state::begin_implicitly() {
  if (options.has_implicit_transactions && work.depth() == 0) work.begin({});
}

void session_state::begin_writing() {
  work.check_sound();
  begin_implicitly();
}

void session_state::reset_options() {
  auto impersonations = std::move(options.impersonations);
  while (!impersonations.empty() && impersonations.back().call_depth) impersonations.pop_back();
  options = {.database = settings.database, .impersonations = std::move(impersonations)};
  random.reset();
  context.clear();
  fixed_context.clear();
  open_keys.clear();
  prepared.clear();
  cursors.clear();
}

}  // namespace sixty
