#include "actors/lib/os/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>

#include "messages/types/unicode.hpp"

namespace sixty::os {
namespace {

spdlog::logger& logger() {
  static spdlog::logger shared = [] {
    spdlog::logger made("sixty", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%Y-%m-%d %H:%M:%S.%e %-7l %v");
    made.set_level(spdlog::level::off);
    return made;
  }();
  return shared;
}

}  // namespace

void start_logging() { logger().set_level(spdlog::level::info); }

void log(log_level level, std::string_view node, job_id job, std::string_view text) {
  constexpr std::array levels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  logger().log(levels.at(static_cast<std::size_t>(level)), "node={} request={} {}", node,
               job == 0 ? "-" : fmt::format("QID{}", job), printable(text));
}

}  // namespace sixty::os
