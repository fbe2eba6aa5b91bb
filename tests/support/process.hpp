#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/paths.hpp"

namespace sixty::test {

using words = std::vector<std::string>;

struct outcome {
  /// 128 plus the signal's number, if one ended it.
  int status = 0;
  std::string output;
  std::string errors;
};

/// A program with a pipe for its input and files for its output. It is killed if it outlives this object.
class process {
 public:
  /// `environment` is NAME=VALUE, on top of this process's own.
  explicit process(words command, const words& environment = {});
  process(const process&) = delete;
  ~process();

  pid_t id() const { return id_; }
  void feed(std::string_view input) const { input_->write(input); }
  void signal(int number) const;
  bool has_ended();
  std::string output() const { return os::read_file(folder_.path() / "output"); }
  std::string errors() const { return os::read_file(folder_.path() / "errors"); }
  /// Closes its input, and waits for it to end.
  outcome finish();

 private:
  scratch_folder folder_;
  std::optional<os::file> input_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

/// Waits until `condition` holds, and throws if it still does not after a minute.
void wait_until(const std::string& what, const std::function<bool()>& condition);
bool is_running(pid_t id);

}  // namespace sixty::test
