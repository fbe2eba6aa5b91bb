#include "runtime/topology/topology.hpp"

#include <charconv>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "runtime/topology/machine_memory.hpp"

namespace sixty {

std::optional<host_port> host_port::parse(std::string_view text) {
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0) return std::nullopt;
  host_port read{std::string(text.substr(0, colon))};
  const auto [end, fault] = std::from_chars(text.begin() + colon + 1, text.end(), read.port);
  return fault == std::errc() && end == text.end() && read.port > 0 ? std::optional(read) : std::nullopt;
}

void topology::adopt(std::uint32_t distributions, const table_defaults& fixed) {
  const auto check = [&](const std::string& key, bool agrees, const std::string& folders) {
    if (agrees || !origins.contains(key)) return;
    fail(errc::bad_config,
         "{}: {} was fixed as {} when the data folder was made. Set it so, or use a new folder.",
         origins.at(key), key, folders);
  };
  check("warehouse.distributions", shape.distributions == distributions, std::to_string(distributions));
  check("warehouse.default_distribution", defaults.distribution == fixed.distribution,
        distribution_names.at(static_cast<std::size_t>(fixed.distribution)));
  check("warehouse.default_storage", defaults.storage == fixed.storage,
        storage_names.at(static_cast<std::size_t>(fixed.storage)));
  check("warehouse.collation", same_word(defaults.collation_name, fixed.collation_name),
        fixed.collation_name);
  if (shape.nodes > distributions) {
    fail(errc::bad_config, "The data folder has {}, too few for {} nodes.",
         counted(distributions, "distribution"), shape.nodes);
  }
  shape.distributions = distributions;
  defaults = fixed;
}

node_limits topology::effective_limits() const {
  node_limits effective = limits;
  const std::uint64_t nodes_here = placement == node_placement::hosts ? 1 : shape.nodes;
  const std::uint64_t distributions_per_node = shape.distributions_of(1).size();
  if (effective.memory == 0) {
    effective.memory = std::max(machine_memory() * 3 / 5 / nodes_here, 128 * mebibyte);
  }
  if (effective.threads == 0) effective.threads = os::core_count();
  if (effective.chunk_size == 0) effective.chunk_size = std::min(4 * mebibyte, effective.memory / 128);
  if (effective.mailbox_limit == 0) {
    effective.mailbox_limit = std::min(4 * mebibyte, effective.memory / 10 / distributions_per_node);
  }
  return effective;
}

std::vector<std::string> topology::node_names() const {
  std::vector<std::string> names;
  for (node_id id = 0; id <= std::max<std::size_t>(shape.nodes, hosts.size()); ++id) {
    names.push_back(node_name(id));
  }
  return names;
}

std::string topology::summary(bool has_store) const {
  return fmt::format("sixty {} with {}{}{}", SIXTY_VERSION,
                     hosts.empty() ? "" : counted(hosts.size(), "host") + " and ",
                     counted(shape.distributions, "distribution"), has_store ? " at store.url" : "");
}

}  // namespace sixty
