#include "messages/plan/load_options.hpp"

#include <fmt/format.h>

#include "messages/base/words.hpp"

namespace sixty {

std::string encoding_named(std::string_view name) {
  return same_word(name, "ASCII") || same_word(name, "UTF8") ? "UTF-8" : std::string(name);
}

std::string encoding_option(loader_rules rules, std::string_view name) {
  if (rules == loader_rules::copy_into) return fmt::format("ENCODING = '{}'", name);
  return fmt::format("{} {}", rules == loader_rules::dwloader ? "-e" : "--encoding", name);
}

}  // namespace sixty
