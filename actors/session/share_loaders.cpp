#include "actors/session/share_loaders.hpp"

#include "actors/lib/text/reject_tally.hpp"
#include "messages/protocol/dms.hpp"

namespace sixty {

share_loaders::share_loaders(load_shares work, const cluster_shape& shape, const flow_id& flow)
    : work_(std::move(work)),
      members_(shape.members()),
      flow_(flow),
      options_(work_.shares.at(0).options),
      ends_(work_.shares.size()) {}

node_id share_loaders::home_of(std::size_t share) const {
  return work_.is_on_control ? control_node
                             : members_[(share * members_.size() + ends_.size() - 1) / ends_.size()];
}

std::uint64_t share_loaders::loader_of(node_id dms) const {
  return loader_address(home_of(share_of(std::ranges::find(members_, dms) - members_.begin())), flow_);
}

void share_loaders::start(actor& session, const load_grant& grant) {
  for (std::uint32_t number = 0; load_share& each : work_.shares) {
    each.flow = flow_;
    each.number = number;
    each.grant = grant;
    each.grant.doors.clear();
    for (std::size_t i = 0; i < members_.size(); ++i) {
      if (share_of(i) == number) each.grant.doors.push_back({.node = members_[i]});
    }
    each.first_turn = number * grant.distributions / ends_.size();
    session.send<dms_interface>(home_of(number++), std::move(each));
  }
}

std::optional<load_totals> share_loaders::note_end(std::uint32_t share, const finish_load& end) {
  if (end.fault && end.fault->number != errc::bad_row) throw failure(*end.fault);
  ends_.at(share) = end;
  const std::uint64_t tolerance = options_.rejects.tolerance();
  load_totals all;
  for (const auto& each : ends_) {
    if (!each) return std::nullopt;
    const load_totals& own = each->totals;
    if (each->fault && (all.rejects == 0 || own.rejects <= tolerance)) throw failure(*each->fault);
    if (all.rejects == 0) all.first_reject = own.first_reject;
    all.rejects += own.rejects;
    if (all.rejects > tolerance)
      fail(errc::bad_row, "{}{}", all.first_reject,
           text::describe_excess(options_.rejects, options_.values.rules));
    all.rows += own.rows;
    all.chunks.insert(all.chunks.end(), own.chunks.begin(), own.chunks.end());
  }
  return all;
}

}  // namespace sixty
