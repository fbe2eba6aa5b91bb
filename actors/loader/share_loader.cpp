#include "actors/loader/share_loader.hpp"

namespace sixty {

share_loader::share_loader(actor_context context, const load_share& share, node& home,
                           std::shared_ptr<void> alive)
    : loader_actor(std::move(context), request_for(share, home, this), home.pools.reading),
      flow_(share.flow),
      share_(share.number),
      alive_(std::move(alive)) {}

load_request share_loader::request_for(const load_share& share, const node& home, share_loader* self) {
  load_request request{.files = {{share.pieces.begin(), share.pieces.end()}, share.options},
                       .grant = share.grant,
                       .flow = share.flow,
                       .first_turn = share.first_turn};
  if (!share.pipe.empty()) request.files.inputs = {share.pipe};
  request.files.window = std::clamp(home.limits.memory / 32, mebibyte, 64 * mebibyte);
  request.on_end = [self](const load_totals& totals, const std::optional<error>& fault) {
    self->report(finish_load{totals, fault});
  };
  return request;
}

void share_loader::start() {
  report(std::nullopt);
  loader_actor::start();
}

void share_loader::report(std::optional<finish_load> end) {
  const bool has_ended = end.has_value();
  send<session_interface>(
      flow_.session,
      share_progress{flow_, share_, {counters().read(), has_ended ? 1 : part_sent()}, std::move(end)});
  has_ended ? quit() : after(std::chrono::milliseconds(100), [this] { report(std::nullopt); });
}

}  // namespace sixty
