#pragma once

#include <chrono>
#include <filesystem>
#include <list>
#include <optional>
#include <string>
#include <string_view>

namespace sixty::os {

/// Lists one call to the disk for as long as it lives, so that a call which never returns can be noticed.
class disk_call {
 public:
  /// Both have to outlive it.
  disk_call(std::string_view action, const std::filesystem::path& path);
  disk_call(const disk_call&) = delete;
  ~disk_call();

  /// The oldest of this process's calls on files under `folder` that has lasted that long, as "read PATH".
  static std::optional<std::string> stuck_under(const std::filesystem::path& folder,
                                                std::chrono::steady_clock::duration patience);

 private:
  std::string_view action_;
  const std::filesystem::path& path_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::list<const disk_call*>::iterator place_;
};

}  // namespace sixty::os
