#pragma once

#include "runtime/cli/options.hpp"

namespace sixty::cli {

struct backup_options {
  std::string folder;
  bool lists = false;
  std::optional<std::uint32_t> keep_days;
  /// Which one to restore.
  std::optional<std::uint64_t> number;
  std::optional<std::string> time;
};

int backup(const target_options& target, const backup_options& options, output_format format);
int restore(const target_options& target, const backup_options& options);
int move(const target_options& target, const std::string& place);

}  // namespace sixty::cli
