#pragma once

#include <deque>
#include <map>
#include <random>

#include "actors/lib/store/object_store.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {

enum class sabotage : std::uint8_t { none, loses_fences, ignores_conditions, forgets_packs, forgets_retired };

/// At any request, others may take whole steps of their own, and the request may fail, lose its answer, or
/// land long afterwards.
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

  bool has(const std::string& key) const { return objects_.contains(key); }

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

}  // namespace sixty::storage
