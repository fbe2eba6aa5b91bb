#include "runtime/cli/mailbox_view.hpp"

#include <algorithm>
#include <array>

#include "messages/base/words.hpp"

namespace sixty::cli {

void print_mailboxes(const std::vector<actor_metrics>& actors, output_format format,
                     const text_output& write) {
  const auto number = [](std::uint64_t count) { return protocol::cell(static_cast<std::int64_t>(count)); };
  const auto size = [&](std::uint64_t bytes) {
    return format == output_format::table ? protocol::cell(readable_size(bytes)) : number(bytes);
  };
  std::vector<protocol::row> rows;
  rows.reserve(actors.size());
  for (const auto& each : actors) {
    rows.push_back({fmt::format("{} {}", each.role, each.id), each.node, number(each.depth),
                    number(each.peak_depth), size(each.queued_bytes), number(each.processed),
                    size(each.bytes_per_second), number(each.credit_wait_ms)});
  }
  std::vector<result_column> columns{{"actor"}, {"node"}};
  for (const char* name : {"depth", "peak", "queued", "done", "per_second", "wait_ms"}) {
    columns.push_back({name, "bigint"});
  }
  print_rows(format, write, columns, std::move(rows));
}

std::string heat_strip(const std::vector<actor_metrics>& actors, std::size_t group, bool in_colour) {
  constexpr std::array bars{"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::uint64_t tallest = bars.size() - 1;
  std::vector<std::uint64_t> levels;
  for (const auto& each : actors) {
    if (each.role != "distribution" || each.id == control_distribution) continue;
    const std::size_t place = (each.id - 1) / group;
    levels.resize(std::max(levels.size(), place + 1));
    const std::uint64_t fullness =
        (each.queued_bytes * tallest + each.limit_bytes - 1) / std::max<std::uint64_t>(each.limit_bytes, 1);
    levels[place] = std::max(
        {levels[place], std::min(fullness, tallest), std::uint64_t{each.bytes_per_second > 0 ? 1U : 0U}});
  }
  std::string strip;
  for (const std::uint64_t level : levels) {
    const char* colour = level == 0 ? "2" : level < tallest / 2 ? "32" : level < tallest - 1 ? "33" : "31";
    strip += in_colour ? fmt::format("\x1B[{}m{}\x1B[0m", colour, bars.at(level)) : bars.at(level);
  }
  return strip;
}

}  // namespace sixty::cli
