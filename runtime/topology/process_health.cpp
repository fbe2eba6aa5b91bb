#include "runtime/topology/process_health.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "actors/lib/os/disk_call.hpp"

namespace sixty {

node_report process_health::describe(const rejoin& request) {
  const data_folder& folder = layout_.folder;
  const bool marks_store = !layout_.store && layout_.is_on_hosts() && !layout_.is_control();
  if (!request.claim_for.empty()) {
    folder.claim_store(request.claim_for, request.distributions);
    if (marks_store) folder.mark_store(layout_.options.node, layout_.incarnation);
  }
  return {
      .node = layout_.options.node,
      .pid = ::getpid(),
      .door = sockets_.advertised_door(),
      .topology = layout_.plan().summary(layout_.store != nullptr),
      .warehouse = layout_.store ? "" : folder.store_owner(),
      .absent = layout_.store ? std::vector<distribution_id>() : folder.absent_among(request.distributions),
      .incarnation = layout_.incarnation,
      .marks = marks_store ? folder.store_marks(layout_.plan().hosts.size()) : std::vector<std::uint64_t>()};
}

void process_health::touch_store() {
  const os::file touched((layout_.store ? layout_.folder.root() / "run" : layout_.folder.store()) /
                             ("touched-by-" + layout_.name),
                         O_WRONLY | O_CREAT);
  touched.write("\n");
  touched.sync();
}

std::optional<std::string> process_health::stuck_call(clock::duration patience) const {
  return os::disk_call::stuck_under(layout_.folder.root(), patience);
}

}  // namespace sixty
