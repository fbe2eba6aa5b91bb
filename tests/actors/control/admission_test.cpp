#include <catch2/catch.hpp>

#include "actors/control/admission.hpp"
#include "actors/lib/schema/classify.hpp"

using namespace sixty;
using jobs = std::vector<job_id>;

namespace {

const admission::limits roomy{100, 100};

resource_grant share(double wanted, importance rank = importance::normal, object_id group = -1,
                     double cap = 1) {
  return {.group_id = group, .rank = rank, .share = wanted, .group_cap = cap};
}

}  // namespace

TEST_CASE("Resource classes take Synapse's slots at each level") {
  const auto slots = [](std::size_t level, const std::string& name) {
    return schema::grant_of(schema::built_in_group(name, service_levels().at(level)), {},
                            service_levels().at(level))
        .slots;
  };
  CHECK(std::array{slots(0, "smallrc"), slots(0, "xlargerc"), slots(0, "staticrc80")} ==
        std::array{1U, 2U, 4U});
  CHECK(std::array{slots(7, "smallrc"), slots(7, "mediumrc"), slots(7, "largerc"), slots(7, "staticrc80")} ==
        std::array{2U, 8U, 17U, 64U});
  CHECK(slots(15, "xlargerc") == 840);
}

TEST_CASE("Small requests cannot starve a large one, nor important ones a lowly one") {
  admission queue;
  const admission::time_point start;
  queue.ask(1, share(0.5), true, start);
  queue.ask(2, share(0.7), true, start);
  queue.ask(3, share(0.1), true, start);
  CHECK(queue.admit(roomy, start) == jobs{1});
  queue.ask(4, share(0.1, importance::high), true, start);
  CHECK(queue.admit(roomy, start) == jobs{4});
  queue.end(1);
  CHECK(queue.admit(roomy, start) == jobs{2, 3});

  const auto later = start + 4 * admission::ageing;
  queue.ask(5, share(0.7, importance::low), true, start);
  queue.ask(6, share(0.7, importance::high), true, later);
  queue.end(2);
  CHECK(queue.admit(roomy, later) == jobs{5});
}

TEST_CASE("A group's reservation is its alone, and its cap holds back only its own") {
  admission queue;
  const admission::limits reserved{100, 100, {{7, 0.4}}};
  queue.ask(1, share(0.4), true, {});
  queue.ask(2, share(0.4), true, {});
  for (const job_id job : {3, 4, 5}) queue.ask(job, share(0.2, importance::normal, 7, 0.4), true, {});
  CHECK(queue.admit(reserved, {}) == jobs{1, 3, 4});
  queue.end(1);
  queue.ask(6, share(0.1), true, {});
  CHECK(queue.admit(reserved, {}) == jobs{2, 6});
}

TEST_CASE("A short query passes those that wait for the engines, but not one that waits for slots") {
  admission queue;
  const admission::limits one_query{100, 1};
  for (const job_id job : {1, 2}) queue.ask(job, share(0.1), true, {});
  for (const job_id job : {3, 4, 5, 6, 7}) queue.ask(job, share(0.1), true, {}, true);
  CHECK(queue.admit(one_query, {}) == jobs{1, 3, 4, 5, 6});
  for (const job_id job : {3, 4, 5, 6}) queue.end(job);
  queue.ask(8, share(0.95), true, {});
  queue.ask(9, share(0.01), true, {}, true);
  CHECK(queue.admit(one_query, {}) == jobs{7});
}
