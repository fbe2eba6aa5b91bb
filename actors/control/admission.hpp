#pragma once

#include <chrono>

#include "messages/catalog/workload.hpp"
#include "messages/plan/flow.hpp"

namespace sixty {

/// Decides which of the governed requests run: by importance, and then in order of arrival.
///
/// None starves. A request that does not fit holds back those behind it, unless they fit in their own group's
/// reservation, and each wait of `ageing` raises its importance by one. One that lacks only a place at the
/// engines does not hold back short queries.
class admission {
 public:
  using time_point = std::chrono::steady_clock::time_point;
  static constexpr std::chrono::seconds ageing{30};

  /// Short queries have so many places of their own at the engines.
  static constexpr std::size_t short_places = 4;

  struct limits {
    std::size_t requests = 0;
    /// Of those, how many may use the engines. A load does not.
    std::size_t queries = 0;
    /// Shares, by their groups' ids.
    std::map<object_id, double> reservations;
  };

  void ask(job_id job, resource_grant grant, bool is_query, time_point now, bool is_short = false) {
    waiting_.push_back({job, std::move(grant), is_query, now, is_short});
  }
  /// Whether it runs or waits.
  void end(job_id job);
  std::size_t waiting() const { return waiting_.size(); }
  /// The jobs that may now run.
  std::vector<job_id> admit(const limits& most, time_point now);

 private:
  struct request {
    job_id job = 0;
    resource_grant grant;
    bool is_query = true;
    time_point arrived;
    /// Once it runs: whether it has one of the short places.
    bool is_short = false;
  };

  std::vector<request> waiting_;
  std::vector<request> running_;
};

}  // namespace sixty
