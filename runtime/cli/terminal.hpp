#pragma once

#include <csignal>
#include <string>
#include <string_view>

#include "messages/base/error.hpp"

// Results go to standard output; progress and errors go to standard error.
namespace sixty::cli {

void print(std::string_view text);
/// Throws if any output could not be written, so that a cut-off result is never taken for a whole one.
void flush_output();
void print_error(std::string_view text);
void print_error(const error& cause);

/// With its line breaks, but nothing else that a terminal would obey.
std::string printable_lines(std::string_view text);
bool is_terminal(int descriptor);

struct screen_size {
  std::size_t columns = 80;
  std::size_t rows = 24;
};
screen_size size_of_screen(int descriptor);

/// Reads a line from the terminal without showing it.
std::string ask_password(const std::string& prompt);

/// While it lives, the first Ctrl+C is noted rather than ending the process. A second one ends it.
class interrupt_watch {
 public:
  interrupt_watch();
  interrupt_watch(const interrupt_watch&) = delete;
  ~interrupt_watch();

  static bool was_interrupted();

 private:
  struct sigaction earlier_{};
};

}  // namespace sixty::cli
