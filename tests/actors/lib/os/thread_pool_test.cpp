#include "actors/lib/os/thread_pool.hpp"

#include <sched.h>
#include <catch2/catch.hpp>

#include <atomic>
#include <latch>
#include <memory>
#include <set>
#include <string>
#include <thread>

using namespace sixty::os;

TEST_CASE("A lane starts the most urgent task first, and those of one urgency in order") {
  std::latch has_begun(1);
  std::latch is_queued(1);
  std::string order;
  thread_pool pool(1);
  pool.submit([&] {
    has_begun.count_down();
    is_queued.wait();
  });
  has_begun.wait();
  const auto add = [&](char name, urgency level) { pool.submit([&order, name] { order += name; }, level); };
  add('c', urgency::normal);
  add('a', urgency::frees_memory);
  add('d', urgency::normal);
  add('b', urgency::frees_memory);
  is_queued.count_down();
  pool.wait_until_idle();
  CHECK(order == "abcd");
}

TEST_CASE("A lane is no wider than it says, and its waiting tasks leave the cores free") {
  std::latch have_begun(3);
  std::latch has_computed(1);
  std::atomic<int> begun = 0;
  int begun_while_computing = 0;
  thread_pool pool(1);
  lane disk(pool, 3);
  for (int i = 0; i < 6; ++i) {
    disk.submit([&] {
      if (++begun <= 3) have_begun.count_down();
      has_computed.wait();
    });
  }
  have_begun.wait();
  pool.submit([&] {
    begun_while_computing = begun;
    has_computed.count_down();
  });
  disk.wait_until_idle();
  CHECK(begun_while_computing == 3);
  CHECK(begun == 6);
}

TEST_CASE("Lanes that work in turn share one thread") {
  std::set<std::thread::id> threads;
  thread_pool pool(4);
  for (int i = 0; i < 10; ++i) {
    lane own(pool, 2);
    own.submit([&] { threads.insert(std::this_thread::get_id()); });
    own.wait_until_idle();
  }
  CHECK(threads.size() == 1);
}

TEST_CASE("A lane that closes waits for its running task, and drops the others") {
  std::latch has_begun(1);
  std::latch is_dropped(1);
  int finished = 0;
  thread_pool pool(1);
  lane serial(pool, 1);
  serial.submit([&] {
    has_begun.count_down();
    is_dropped.wait();
    ++finished;
  });
  std::shared_ptr<std::latch> held(&is_dropped, [](std::latch* dropped) { dropped->count_down(); });
  serial.submit([&finished, held = std::move(held)] { finished += 10; });
  has_begun.wait();
  serial.close();
  CHECK(finished == 1);
  serial.submit([&] { finished += 100; });
  serial.wait_until_idle();
  CHECK(finished == 1);
}

TEST_CASE("A prompt lane never borrows a thread that gives way to others") {
  thread_pool pool(1);
  lane prompt(pool, 1, pace::prompt);
  for (int i = 0; i < 4; ++i) {
    lane& used = i % 2 == 0 ? pool : prompt;
    int policy = -1;
    used.submit([&] { policy = ::sched_getscheduler(0); });
    used.wait_until_idle();
    CHECK(policy == (i % 2 == 0 ? SCHED_BATCH : SCHED_OTHER));
  }
}
