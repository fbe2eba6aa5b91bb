#include "actors/lib/os/disk_call.hpp"

#include <fmt/core.h>

#include <mutex>

namespace sixty::os {
namespace {

struct call_list {
  std::mutex mutex;
  /// Oldest first.
  std::list<const disk_call*> calls;
};

/// Never destroyed, since a stuck thread may outlive the rest of the program.
call_list& calls_under_way() {
  static auto* const all = new call_list();
  return *all;
}

}  // namespace

disk_call::disk_call(std::string_view action, const std::filesystem::path& path)
    : action_(action), path_(path) {
  call_list& all = calls_under_way();
  const std::scoped_lock lock(all.mutex);
  place_ = all.calls.insert(all.calls.end(), this);
}

disk_call::~disk_call() {
  call_list& all = calls_under_way();
  const std::scoped_lock lock(all.mutex);
  all.calls.erase(place_);
}

std::optional<std::string> disk_call::stuck_under(const std::filesystem::path& folder,
                                                  std::chrono::steady_clock::duration patience) {
  const std::string prefix = folder / "";
  call_list& all = calls_under_way();
  const std::scoped_lock lock(all.mutex);
  for (const disk_call* each : all.calls) {
    if (std::chrono::steady_clock::now() - each->began_ < patience) break;
    if (each->path_.native().starts_with(prefix))
      return fmt::format("{} {}", each->action_, each->path_.native());
  }
  return std::nullopt;
}

}  // namespace sixty::os
