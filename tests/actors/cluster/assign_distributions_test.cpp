#include "actors/cluster/assign_distributions.hpp"

#include <catch2/catch.hpp>

using namespace sixty;

TEST_CASE("Heavy distributions go to different nodes, and even ones stay in runs") {
  std::vector<std::uint64_t> sizes(61, mebibyte);
  CHECK(assign_distributions({1, 2, 3, 4}, sizes) == cluster_shape{4, 60});
  CHECK(assign_distributions({1, 3}, sizes).node_of(60) == 3);
  for (const distribution_id id : {1, 2, 3, 4}) sizes[id] = gibibyte;
  const cluster_shape shape = assign_distributions({1, 2, 3, 4}, sizes);
  CHECK(std::set{shape.node_of(1), shape.node_of(2), shape.node_of(3), shape.node_of(4)}.size() == 4);
  CHECK(shape.distributions_of(1).size() == 15);
}

TEST_CASE("Distributions stay where they are cached, unless a node has too many") {
  const std::vector<std::uint64_t> sizes(61, mebibyte);
  const auto moved = [](const cluster_shape& from, const cluster_shape& to) {
    return std::ranges::count_if(first_nodes(60),
                                 [&](distribution_id id) { return from.node_of(id) != to.node_of(id); });
  };
  const cluster_shape four{4, 60};
  const cluster_shape three = assign_distributions({2, 3, 4}, sizes, &four);
  CHECK(moved(four, three) == 15);
  CHECK(three.distributions_of(2).size() == 20);
  CHECK(assign_distributions({1, 2, 3, 4}, sizes, &three).distributions_of(1).size() == 15);
  CHECK(moved(three, assign_distributions({1, 2, 3, 4}, sizes, &three)) == 15);
  CHECK(assign_distributions(first_nodes(59), sizes, &four).members().size() == 59);
}
