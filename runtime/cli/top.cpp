#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>

#include "messages/base/words.hpp"
#include "runtime/cli/mailbox_view.hpp"
#include "runtime/cli/target.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/diagnosis.hpp"

namespace sixty::cli {
namespace {

constexpr int refresh_ms = 500;

/// The terminal's second screen, with keys read as they are pressed. All is put back afterwards.
class full_screen {
 public:
  full_screen() : has_keys_(::tcgetattr(STDIN_FILENO, &earlier_) == 0) {
    termios immediate = earlier_;
    immediate.c_lflag &= ~(ICANON | ECHO);
    if (has_keys_) ::tcsetattr(STDIN_FILENO, TCSANOW, &immediate);
    print("\x1B[?1049h\x1B[?25l\x1B[?7l");
  }
  full_screen(const full_screen&) = delete;
  ~full_screen() {
    if (has_keys_) ::tcsetattr(STDIN_FILENO, TCSANOW, &earlier_);
    print("\x1B[?7h\x1B[?25h\x1B[?1049l");
  }

  /// The key that was pressed within a refresh, or 0.
  char next_key() const {
    pollfd input{has_keys_ ? STDIN_FILENO : -1, POLLIN, 0};
    char key = 0;
    if (::poll(&input, 1, refresh_ms) > 0 && ::read(STDIN_FILENO, &key, 1) != 1) return 'q';
    return key;
  }

 private:
  termios earlier_{};
  bool has_keys_;
};

/// The busiest actors come first. `skipped` of them are scrolled off the top.
std::string screen_of(metrics_report report, const std::vector<finding>& findings, screen_size size,
                      std::size_t skipped, bool in_colour) {
  const auto distributions =
      static_cast<std::size_t>(std::ranges::count_if(report.actors, [](const actor_metrics& each) {
        return each.role == "distribution" && each.id != control_distribution;
      }));
  std::string text =
      fmt::format("Mailboxes of the {} distributions    q quits, j and k scroll\n{}\n", distributions,
                  heat_strip(report.actors, distributions / size.columns + 1, in_colour));
  for (const auto& [is_alarm, seen, cause, remedy] : findings)
    text += fmt::format("{}\n  {}\n  {}\n", seen, cause, remedy);
  text += '\n';
  auto& actors = report.actors;
  std::ranges::stable_sort(actors, std::greater(), [](const actor_metrics& each) {
    return std::tuple(each.queued_bytes, each.bytes_per_second, each.role != "distribution");
  });
  const std::size_t heading_lines = 6 + 3 * findings.size();
  actors.erase(actors.begin(), actors.begin() + static_cast<std::ptrdiff_t>(skipped));
  actors.resize(std::min(actors.size(), std::max(size.rows, heading_lines + 1) - heading_lines));
  print_mailboxes(actors, output_format::table, [&](std::string_view line) { text += line; });
  return text;
}

}  // namespace

int top(const target_options& target) {
  warehouse running(target, if_not_running::fail);
  connection& session = running.session();
  diagnosis mailboxes;
  const auto read = [&] {
    auto metrics = session.ask<metrics_report>(protocol::metrics());
    auto findings =
        mailboxes.read(session.ask<status_report>(protocol::status()), metrics,
                       session.ask<jobs_report>(protocol::jobs()), std::chrono::steady_clock::now());
    return std::pair(std::move(metrics), std::move(findings));
  };
  if (!is_terminal(STDOUT_FILENO)) {
    const auto [report, findings] = read();
    print(screen_of(report, findings, {.rows = std::numeric_limits<std::size_t>::max()}, 0, false));
    return success;
  }
  const interrupt_watch interrupts;
  const full_screen screen;
  std::size_t skipped = 0;
  for (char key = 0; key != 'q' && !interrupt_watch::was_interrupted(); key = screen.next_key()) {
    constexpr std::size_t scroll = 10;
    auto [report, findings] = read();
    skipped = std::min(key == 'j'   ? skipped + scroll
                       : key == 'k' ? skipped - std::min(skipped, scroll)
                                    : skipped,
                       report.actors.size() - 1);
    print("\x1B[H" +
          replace_all(screen_of(std::move(report), findings, size_of_screen(STDOUT_FILENO), skipped, true),
                      "\n", "\x1B[K\n") +
          "\x1B[J");
    flush_output();
  }
  return success;
}

}  // namespace sixty::cli
