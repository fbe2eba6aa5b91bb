// Runs the real log and keeper of three control nodes against a simulated store, catalog and clock. A seed
// fixes all that happens. SIXTY_SCHEDULES says how many seeds to try, and SIXTY_FIRST_SCHEDULE where to
// start.
#include <catch2/catch.hpp>

#include "actors/lib/store/segment_store.hpp"
#include "tests/actors/lib/store/simulated_catalog.hpp"

using namespace sixty;
using namespace sixty::storage;

namespace {

class schedule {
 public:
  schedule(std::uint32_t seed, sabotage wanted)
      : random_(std::mt19937(seed)()),
        store_(std::make_shared<simulated_store>(random_, wanted)),
        flaw_(wanted),
        retention_(static_cast<std::int64_t>(random_() % 3 * 40)),
        patience_(2 + random_() % 12) {}

  /// Empty if nothing went wrong.
  std::string run() {
    store_->let_others_run = [this] { take_steps(random_() % 12); };
    take_steps(steps_left_);
    store_->let_others_run = nullptr;
    control last;
    restart(last);
    for (int tries = 0; tries < 2 && !last.keeper; ++tries) step([&] { take_over(last); });
    expect(last.keeper.has_value(), "No one can take over.");

    // Whatever the others had begun to delete goes through only now.
    for (const auto& landing : store_->late) landing();
    for (control& node : nodes_) {
      while (!node.background.empty()) step([&] { work_in_background(node); });
    }
    expect_files(last.catalog.listed, "A table's file has been deleted.");
    for (const auto& [time, listed] : earlier_) {
      if (time > now_ + most_skew - retention_)
        expect_files(listed, "A file of a time that is kept has been deleted.");
    }
    return fault_;
  }

  std::size_t files_deleted() const {
    return std::ranges::count_if(ever_listed_, [&](const std::string& name) { return !has_file(name); });
  }

 private:
  static constexpr std::int64_t most_skew = 20;

  struct control {
    std::optional<commit_log> log;
    simulated_catalog catalog;
    std::optional<store_keeper> keeper;
    std::function<std::int64_t()> clock;
    std::deque<std::function<void()>> background;
    /// The segments of each job that is running.
    std::map<job_id, std::vector<std::string>> jobs;
    job_id next_job = 0;
    std::uint64_t term = 0;
    bool is_busy = false;
    bool is_busy_in_background = false;
  };

  void expect(bool holds, const std::string& otherwise) {
    if (!holds && fault_.empty()) fault_ = otherwise;
  }

  bool has_file(const std::string& name) const { return store_->has(place_in_store({.name = name}).key); }
  void expect_files(const std::set<std::string>& names, const std::string& otherwise) {
    for (const auto& name : names) expect(has_file(name), otherwise);
  }

  void step(const std::function<void()>& work) {
    const auto fault = attempt(work);
    if (fault)
      expect(fault->number == errc::store_failed || fault->number == errc::commit_in_doubt, fault->message);
  }

  void restart(control& node) {
    node.background.clear();
    node.jobs.clear();
    node.keeper.reset();
    // No two clocks agree.
    node.clock = [this, skew = static_cast<std::int64_t>(random_() % most_skew)] { return ++now_ + skew; };
    node.log.emplace(store_, ++last_id_, node.clock, 1);
    node.catalog.flaw = flaw_;
    node.catalog.commit = [this, &node](const std::string& changes) { commit(node, changes); };
  }

  void take_steps(int count) {
    for (; count > 0 && steps_left_ > 0; --count, --steps_left_) {
      control& node = nodes_.at(random_() % nodes_.size());
      const bool is_background = !node.background.empty() && random_() % 2 == 0;
      bool& is_busy = is_background ? node.is_busy_in_background : node.is_busy;
      if (std::exchange(is_busy, true)) continue;
      step([&] { is_background ? work_in_background(node) : act(node); });
      is_busy = false;
    }
  }

  static void work_in_background(control& node) {
    const auto task = std::move(node.background.front());
    node.background.pop_front();
    task();
  }

  void act(control& node) {
    const auto choice = random_() % 32;
    const bool has_stepped_down = node.keeper && !node.log->is_writer() && choice < 12;
    if (!node.log || ((choice == 0 || has_stepped_down) && !node.is_busy_in_background)) return restart(node);
    if (choice < 3 && !store_->late.empty()) {
      const auto landing = std::move(store_->late.front());
      store_->late.pop_front();
      return landing();
    }
    if (!node.keeper) {
      if (node.log->is_writer()) return restart(node);
      return random_() % patience_ == 0 ? take_over(node) : node.log->follow(node.catalog);
    }
    if (choice < 11) return node.keeper->keep_up();
    if (choice < 16) return begin_job(node);
    if (choice < 22) return end_job(node, choice < 21);
    if (choice < 27) return remove_segment(node);
    if (choice < 30) return sweep_strays(node);
    const bool was_replaced = node.term < latest_term_;
    expect(!node.log->confirm_writer() || !was_replaced, "A replaced writer was confirmed.");
  }

  void take_over(control& node) {
    const std::string before = acknowledged_;
    if (!node.log->take_over(node.catalog)) return;
    node.term = node.log->position().number;
    latest_term_ = std::max(latest_term_, node.term);
    expect(node.catalog.history.starts_with(before), "A takeover lacks an acknowledged commit.");
    const auto later = [&node](std::function<void()> task) { node.background.push_back(std::move(task)); };
    node.keeper.emplace(node.catalog, store_, *node.log,
                        keeper_settings{retention_, 4, node.clock, later, 1});
    node.next_job = 0;
    const job_id first_job = node.catalog.end_of_jobs;
    commit(node, fmt::format("reserve {} 1000\n", ++last_id_));
    node.next_job = first_job;
  }

  void commit(control& node, const std::string& changes) {
    const bool was_replaced = node.term < latest_term_;
    node.keeper->log_changes(changes);
    earlier_.emplace_back(node.log->position().time, node.catalog.listed);
    node.catalog.apply(changes);
    const std::string& history = node.catalog.history;
    expect(!was_replaced, "A replaced writer has committed.");
    expect(history.starts_with(acknowledged_) || acknowledged_.starts_with(history),
           "Two histories were acknowledged.");
    if (history.size() > acknowledged_.size()) acknowledged_ = history;
  }

  /// A node that has been replaced goes on writing, as compute nodes do.
  void begin_job(control& node) {
    if (node.next_job == 0) return;
    const job_id job = node.next_job++;
    const std::string name = segment_store::name_for({job}, 1, 0);
    const std::string pack = name_of_pack(name);
    const auto names =
        random_() % 2 == 0 ? std::vector{name} : std::vector{name_in_pack(pack, 0), name_in_pack(pack, 9)};
    store_->put(place_in_store({.name = names[0]}).key, "");
    node.jobs[job] = names;
  }

  /// A transaction may discard some of what it has written before it commits the rest.
  void end_job(control& node, bool commits) {
    if (node.jobs.empty()) return;
    std::vector<std::string> names = std::move(node.jobs.extract(node.jobs.begin()).mapped());
    if (random_() % 5 == 0) {
      node.keeper->collect_garbage({.dead = {names.back()}});
      names.pop_back();
    }
    std::string changes;
    for (const auto& name : names) changes += fmt::format("add {} 0\n", name);
    if (!commits || names.empty()) return;
    commit(node, changes);
    ever_listed_.insert(names.begin(), names.end());
  }

  void remove_segment(control& node) {
    const auto& listed = node.catalog.listed;
    if (listed.empty()) return;
    const std::string name =
        *std::next(listed.begin(), static_cast<std::ptrdiff_t>(random_() % listed.size()));
    commit(node, fmt::format("retire {} {}\n", name, node.keeper->begin_retiring()));
  }

  static void sweep_strays(control& node) {
    sweep live{.first_live_job = node.jobs.empty() ? node.next_job : node.jobs.begin()->first};
    for (const auto& name : node.catalog.listed) live.keep.push_back(hash_of_name(object_of(name)));
    node.keeper->collect_garbage(std::move(live));
  }

  std::minstd_rand random_;
  std::shared_ptr<simulated_store> store_;
  sabotage flaw_;
  std::int64_t retention_;
  /// A standby takes over at one in so many of its steps.
  std::uint64_t patience_;
  std::array<control, 3> nodes_;
  int steps_left_ = 200;
  std::int64_t now_ = 0;
  std::uint64_t last_id_ = 0;
  std::uint64_t latest_term_ = 0;
  /// The longest history that any client has been told of.
  std::string acknowledged_;
  /// The segments that were listed until each time.
  std::vector<std::pair<std::int64_t, std::set<std::string>>> earlier_;
  std::set<std::string> ever_listed_;
  std::string fault_;
};

std::uint32_t setting(const char* name, std::uint32_t otherwise) {
  const char* given = std::getenv(name);
  return given != nullptr ? std::stoul(given) : otherwise;
}

}  // namespace

TEST_CASE(
    "No schedule of commits, takeovers and deletions loses or forks a commit, or deletes a needed file") {
  const std::uint32_t first = setting("SIXTY_FIRST_SCHEDULE", 0);
  std::size_t deleted = 0;
  for (std::uint32_t seed = first; seed < first + setting("SIXTY_SCHEDULES", 5000); ++seed) {
    schedule tried(seed, sabotage::none);
    if (const std::string fault = tried.run(); !fault.empty()) FAIL("Seed " << seed << ": " << fault);
    deleted += tried.files_deleted();
  }
  CHECK(deleted > 0);
}

TEST_CASE("The schedules notice a fence or a guard that is taken away") {
  const sabotage wanted = GENERATE(sabotage::loses_fences, sabotage::ignores_conditions,
                                   sabotage::forgets_packs, sabotage::forgets_retired);
  std::uint32_t seed = 0;
  while (seed < 5000 && schedule(seed, wanted).run().empty()) ++seed;
  CHECK(seed < 5000);
}
