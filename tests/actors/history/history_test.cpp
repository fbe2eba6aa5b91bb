#include "actors/history/history.hpp"

#include <catch2/catch.hpp>

#include <memory>
#include <optional>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "messages/protocol/session.hpp"
#include "tests/support/lone_actor.hpp"
#include "tests/support/process.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

using id_list = std::vector<std::uint64_t>;

struct lone_history {
  lone_history() { restart(); }

  void restart() {
    history.reset();
    history.emplace(around.context(), file, pool);
  }

  void tell(const request_record& request) {
    history->on(activity_news{nullptr, {std::make_shared<const request_record>(request)}});
  }

  activity_report await_report() {
    std::vector<session_interface::message> heard;
    wait_until("the history actor has answered", [&] {
      around.run_turns();
      heard = around.take<session_interface>();
      return !heard.empty();
    });
    REQUIRE(heard.size() == 1);
    return std::get<activity_report>(heard[0]);
  }

  activity_report ask(activity_parts wanted) {
    history->on(ask_activity{1, 1, wanted});
    return await_report();
  }

  scratch_folder scratch;
  fs::path file = scratch.path() / "history.db";
  lone_actor around;
  os::thread_pool pool{1};
  std::optional<history_actor> history;
};

id_list ids_of(const std::vector<request_ptr>& requests) {
  id_list ids;
  ids.reserve(requests.size());
  for (const auto& each : requests) ids.push_back(each->id);
  return ids;
}

}  // namespace

TEST_CASE_METHOD(lone_history, "The history actor saves as it ends, and lists each request once") {
  tell({.id = 1, .ended = 10});
  restart();
  tell({.id = 2});
  tell({.id = 3, .ended = 11});
  tell({.id = 4});
  history->on(ask_activity{1, 1, {.ended_requests = true}});
  // It ends while the stored requests are being read.
  tell({.id = 2, .ended = 12});
  const activity found = await_report().found;
  CHECK(ids_of(found.requests()) == id_list{1, 2, 3, 4});
  CHECK(ids_of(found.running) == id_list{4});
  // Reading the samples saves all that is unsaved.
  CHECK(ids_of(ask({.ended_requests = true, .samples = true}).found.requests()) == id_list{1, 2, 3, 4});
  restart();
  CHECK(ids_of(ask({.ended_requests = true}).found.requests()) == id_list{1, 2, 3});
}

TEST_CASE_METHOD(lone_history, "A damaged history fails only the statements that read its file") {
  os::replace_file(file, std::string(4096, 'x'));
  tell({.id = 5});
  CHECK_THAT(ask({.ended_requests = true}).fault.value_or(error()).message,
             Catch::Contains("Cannot use the history"));
  const activity_report running = ask({.sessions = true});
  CHECK(!running.fault);
  CHECK(ids_of(running.found.running) == id_list{5});
}
