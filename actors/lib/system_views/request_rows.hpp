#pragma once

#include "actors/lib/system_views/system_view.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/hash.hpp"

// What the views of requests share.
namespace sixty::system_views {

inline std::string request_name(std::uint64_t id) { return "QID" + std::to_string(id); }
inline std::string session_name(std::uint64_t id) { return "SID" + std::to_string(id); }

/// The Query Store's ids are made from what they stand for, so they outlast the oldest requests and a
/// restart. They fit a script's numbers.
inline std::int64_t id_from(std::uint64_t hash) {
  return static_cast<std::int64_t>(values::hash_integer(static_cast<std::int64_t>(hash)) >> 15) + 1;
}
inline std::int64_t query_id(const request_record& request) { return id_from(request.hash_of_command()); }

/// In milliseconds: so far, if it has not ended.
inline cell elapsed(std::int64_t started, std::int64_t ended, const view_source& source) {
  return only_if(started != 0, std::max<std::int64_t>((ended != 0 ? ended : source.now()) - started, 0) /
                                   (values::ticks_per_second / 1000));
}

inline const char* status_of(const step_record& step, const request_record& request) {
  if (step.ended != 0 || request.status == "Completed") return "Complete";
  if (request.ended == 0) return step.started != 0 ? "Running" : "Pending";
  return step.started == 0 ? "Aborted" : request.status == "Failed" ? "Failed" : "Cancelled";
}

/// A step that was cut short ended with its request.
inline std::int64_t end_of(const step_record& step, const request_record& request) {
  return step.ended != 0 || step.started == 0 ? step.ended : request.ended;
}

inline auto for_steps(const std::function<void(const view_source&, const request_record&, std::size_t,
                                               const step_record&)>& fill) {
  return [=](const view_source& source) {
    for (const auto& request : source.requests()) {
      for (std::size_t i = 0; i < request->steps.size(); ++i) fill(source, *request, i, request->steps[i]);
    }
  };
}

}  // namespace sixty::system_views
