#pragma once

#include <chrono>
#include <deque>
#include <set>

#include <map>
#include "messages/plan/reports.hpp"

namespace sixty {

/// What is holding the warehouse up, in whole sentences.
struct finding {
  /// Someone should act on it.
  bool is_alarm = false;
  std::string seen;
  std::string cause;
  std::string remedy;
};

/// Reads the mailboxes for the console and `sixty top`. It remembers the last half minute, since a hot
/// distribution that keeps changing has another cause than one that stays.
class diagnosis {
 public:
  using time = std::chrono::steady_clock::time_point;

  std::vector<finding> read(const status_report& status, const metrics_report& metrics,
                            const jobs_report& jobs, time now);

 private:
  struct reading {
    time taken;
    std::set<job_id> loads;
    std::set<std::uint64_t> hot;
  };

  struct process {
    std::int64_t pid = 0;
    time seen;
    std::optional<time> restarted;
  };

  finding explain_hot(std::string seen, const reading& latest);
  void note_restarts(const status_report& status, time now, std::vector<finding>& found);

  /// Those in which some distribution was hot, oldest first.
  std::deque<reading> earlier_;
  /// By their nodes' names.
  std::map<std::string, process> processes_;
};

}  // namespace sixty
