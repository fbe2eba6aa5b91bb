#include "runtime/cli/progress_bar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "messages/base/words.hpp"

namespace sixty::cli {

std::string progress_line(const load_position& at, std::size_t columns) {
  const double rate = static_cast<double>(at.bytes) / std::max(at.seconds, 0.001);
  std::string figures =
      fmt::format("{}  {}/s", counted(at.rows, "row"), readable_size(static_cast<std::uint64_t>(rate)));
  const std::uint64_t total = at.total_bytes.value_or(0);
  if (total == 0) return fmt::format("{}  {}", readable_size(at.bytes), figures).substr(0, columns - 1);

  const double share = std::min(static_cast<double>(at.bytes) / static_cast<double>(total), 1.0);
  const auto left =
      static_cast<std::int64_t>(std::ceil(static_cast<double>(total) * (1 - share) / std::max(rate, 1.0)));
  figures = fmt::format("{:3.0f}%  {}  {}", std::floor(100 * share), figures,
                        at.bytes == 0 ? ""
                        : share < 1   ? fmt::format("{}:{:02} left", left / 60, left % 60)
                                      : "finishing");
  constexpr std::size_t room_for_figures = 56;
  if (columns < room_for_figures + 8) return figures.substr(0, columns - 1);
  const std::size_t width = std::min<std::size_t>(columns - room_for_figures, 40);
  std::string bar;
  for (std::size_t i = 0; i < width; ++i) {
    bar += static_cast<double>(i) < std::floor(share * static_cast<double>(width)) ? "█" : "░";
  }
  return bar + " " + figures.substr(0, room_for_figures - 2);
}

}  // namespace sixty::cli
