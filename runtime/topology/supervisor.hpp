#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "actors/common/mailbox.hpp"
#include "messages/flow.hpp"

namespace sixty {

/// Runs this program again for each compute node on this machine, and restarts one that dies.
/// They end with it even if it is killed, provided that the thread that made it lives as long as the process.
class supervisor {
 public:
  /// Node n is run with `arguments` and then `--node names[n]`. The first name is control's, and is skipped.
  supervisor(std::vector<std::string> arguments, std::vector<std::string> names);
  ~supervisor();

  /// The nodes that have ended since the last call. Throws if one could not start in the first place.
  std::vector<node_id> reap();
  /// Starts those whose pause is over. Gives the time until the next one's is, if one is waiting.
  std::optional<clock::duration> launch_due();

 private:
  struct child {
    pid_t pid = 0;
    int launches = 0;
    clock::time_point started;
    clock::time_point due;
  };

  std::vector<std::string> arguments_;
  std::vector<std::string> names_;
  std::map<node_id, child> children_;
};

}  // namespace sixty
