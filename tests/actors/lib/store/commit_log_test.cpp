// Runs the real log against a simulated store and clock. At any request, other control nodes may take whole
// steps of their own, and the request may fail, lose its answer, or land long afterwards. A seed fixes all of
// that. SIXTY_SCHEDULES says how many seeds to try, and SIXTY_FIRST_SCHEDULE where to start.
#include <catch2/catch.hpp>

#include <deque>
#include <random>

#include <map>
#include "actors/lib/store/commit_log.hpp"
#include "messages/base/error.hpp"

using namespace sixty;
using namespace sixty::storage;

namespace {

enum class sabotage : std::uint8_t { none, loses_fences, ignores_conditions };

class simulated_store : public object_store {
 public:
  simulated_store(std::minstd_rand& random, sabotage wanted)
      : object_store(local_files()), random_(random), sabotage_(wanted) {}

  std::optional<stored_object> find(const std::string& key) override {
    return get(key) ? std::optional(stored_object{key}) : std::nullopt;
  }
  std::optional<std::string> get(const std::string& key) override {
    interrupt();
    auto found = objects_.contains(key) ? std::optional(objects_.at(key)) : std::nullopt;
    interrupt();
    return found;
  }
  void put(const std::string& key, std::string_view bytes) override {
    if (sabotage_ == sabotage::loses_fences && key.starts_with("fences/")) return;
    change([=, this, own = std::string(bytes)] { return objects_.insert_or_assign(key, own).second; });
  }
  bool put_if_absent(const std::string& key, std::string_view bytes) override {
    if (sabotage_ == sabotage::ignores_conditions) objects_.erase(key);
    return change([=, this, own = std::string(bytes)] { return objects_.emplace(key, own).second; });
  }
  void remove(const std::string& key) override {
    change([=, this] { return objects_.erase(key) > 0; });
  }

  os::readable_ptr open(const stored_object& /*object*/) override { unused(); }
  std::unique_ptr<object_writer> write(const std::string& /*key*/, const std::string& /*drafts*/) override {
    unused();
  }
  void publish(const finished_upload& /*upload*/) override { unused(); }
  void abandon(const finished_upload& /*upload*/) override { unused(); }
  std::string make_drafts(const std::string& /*start*/) override { unused(); }
  void discard_drafts(const std::string& /*drafts*/) override { unused(); }

  /// Null for a store that behaves.
  std::function<void()> let_others_run;
  std::deque<std::function<void()>> late;

 private:
  [[noreturn]] static void unused() { fail(errc::internal, "A log has only small objects."); }

  std::vector<stored_object> list_unsorted(const std::string& start, std::size_t /*enough*/) override {
    interrupt();
    std::vector<stored_object> found;
    for (auto each = objects_.lower_bound(start); each != objects_.end() && each->first.starts_with(start);
         ++each)
      found.push_back({each->first});
    interrupt();
    return found;
  }

  void interrupt() {
    if (let_others_run && random_() % 12 == 0) let_others_run();
  }

  bool change(const std::function<bool()>& apply) {
    interrupt();
    const auto luck = let_others_run ? random_() % 40 : 9;
    if (luck == 0) late.emplace_back(apply);
    const bool outcome = luck > 1 && apply();
    interrupt();
    if (luck <= 2) fail(errc::store_failed, "No answer came.");
    return outcome;
  }

  std::minstd_rand& random_;
  sabotage sabotage_;
  std::map<std::string, std::string> objects_;
};

/// Each commit adds a mark of its own.
struct commits : log_state {
  void replace(std::string_view whole) override { marks = whole; }
  void apply(std::string_view changes) override { marks += changes; }

  std::string marks;
};

class schedule {
 public:
  schedule(std::uint32_t seed, sabotage wanted)
      : random_(std::mt19937(seed)()), store_(std::make_shared<simulated_store>(random_, wanted)) {}

  /// Empty if nothing went wrong.
  std::string run() {
    store_->let_others_run = [this] { take_steps(random_() % 12); };
    take_steps(steps_left_);
    store_->let_others_run = nullptr;
    control last;
    restart(last);
    for (int tries = 0; tries < 2 && !last.log->is_writer(); ++tries) step([&] { take_over(last); });
    expect(last.log->is_writer(), "No one can take over.");
    return fault_;
  }

  std::size_t acknowledged() const { return acknowledged_.size(); }

 private:
  struct control {
    std::optional<commit_log> log;
    commits state;
    std::uint64_t term = 0;
    bool is_busy = false;
  };

  void expect(bool holds, const std::string& otherwise) {
    if (!holds && fault_.empty()) fault_ = otherwise;
  }

  void step(const std::function<void()>& work) {
    const auto fault = attempt(work);
    if (fault)
      expect(fault->number == errc::store_failed || fault->number == errc::commit_in_doubt, fault->message);
  }

  void restart(control& node) {
    // No two clocks agree.
    node.log.emplace(
        store_, ++last_id_,
        [this, skew = static_cast<std::int64_t>(random_() % 50)] { return ++now_ + skew; }, 1);
  }

  void take_steps(int count) {
    for (; count > 0 && steps_left_ > 0; --count, --steps_left_) {
      control& node = nodes_.at(random_() % nodes_.size());
      if (std::exchange(node.is_busy, true)) continue;
      step([&] { act(node); });
      node.is_busy = false;
    }
  }

  void act(control& node) {
    const auto choice = random_() % 16;
    if (!node.log || choice == 0) return restart(node);
    if (choice == 1 && !store_->late.empty()) {
      const auto landing = std::move(store_->late.front());
      store_->late.pop_front();
      return landing();
    }
    if (!node.log->is_writer()) return choice < 8 ? take_over(node) : node.log->follow(node.state);
    if (choice < 5) return node.log->make_checkpoint(node.state.marks)();
    if (choice < 8) return void(node.log->trim(now_ + 50 - static_cast<std::int64_t>(random_() % 80), 10));
    if (choice > 8) return commit(node);
    const bool was_replaced = node.term < latest_term_;
    expect(!node.log->confirm_writer() || !was_replaced, "A replaced writer was confirmed.");
  }

  void take_over(control& node) {
    const std::string before = acknowledged_;
    if (!node.log->take_over(node.state)) return;
    node.term = node.log->position().number;
    latest_term_ = std::max(latest_term_, node.term);
    expect(node.state.marks.starts_with(before), "A takeover lacks an acknowledged commit.");
  }

  void commit(control& node) {
    const bool was_replaced = node.term < latest_term_;
    const std::string mark = std::to_string(++last_id_) + ",";
    node.log->append(record_kind::changes, mark);
    node.state.marks += mark;
    expect(!was_replaced, "A replaced writer has committed.");
    expect(node.state.marks.starts_with(acknowledged_) || acknowledged_.starts_with(node.state.marks),
           "Two histories were acknowledged.");
    if (node.state.marks.size() > acknowledged_.size()) acknowledged_ = node.state.marks;
  }

  std::minstd_rand random_;
  std::shared_ptr<simulated_store> store_;
  std::array<control, 3> nodes_;
  int steps_left_ = 80;
  std::int64_t now_ = 0;
  std::uint64_t last_id_ = 0;
  std::uint64_t latest_term_ = 0;
  /// The longest history that any client has been told of.
  std::string acknowledged_;
  std::string fault_;
};

std::uint32_t setting(const char* name, std::uint32_t otherwise) {
  const char* given = std::getenv(name);
  return given != nullptr ? std::stoul(given) : otherwise;
}

}  // namespace

TEST_CASE("No schedule of commits, takeovers and trims loses or forks an acknowledged commit") {
  const std::uint32_t first = setting("SIXTY_FIRST_SCHEDULE", 0);
  std::size_t acknowledged = 0;
  for (std::uint32_t seed = first; seed < first + setting("SIXTY_SCHEDULES", 5000); ++seed) {
    schedule tried(seed, sabotage::none);
    if (const std::string fault = tried.run(); !fault.empty()) FAIL("Seed " << seed << ": " << fault);
    acknowledged += tried.acknowledged();
  }
  CHECK(acknowledged > 0);
}

TEST_CASE("The schedules notice a fence that is taken away") {
  const sabotage wanted = GENERATE(sabotage::loses_fences, sabotage::ignores_conditions);
  std::uint32_t seed = 0;
  while (seed < 5000 && schedule(seed, wanted).run().empty()) ++seed;
  CHECK(seed < 5000);
}
