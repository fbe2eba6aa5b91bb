#pragma once

#include <algorithm>
#include <ranges>
#include <set>

#include "actors/lib/store/segment_place.hpp"
#include "actors/lib/store/store_keeper.hpp"
#include "tests/actors/lib/store/simulated_store.hpp"

namespace sixty::storage {

/// Its whole state is all its changes, each a line: `add NAME 0`, `retire NAME RECORD`, `forget NAME 0` or
/// `reserve NAME JOBS`. So one history begins with another exactly if it follows from that.
struct simulated_catalog : log_state, kept_catalog {
  void replace(std::string_view whole) override {
    history.clear();
    listed.clear();
    retired.clear();
    end_of_jobs = 1;
    apply(whole);
  }

  void apply(std::string_view changes) override {
    history += changes;
    while (!changes.empty()) {
      const auto take = [&](char end) {
        const std::string_view word = changes.substr(0, changes.find(end));
        changes.remove_prefix(word.size() + 1);
        return std::string(word);
      };
      const std::string what = take(' ');
      const std::string name = take(' ');
      const std::uint64_t number = std::stoull(take('\n'));
      if (what == "add") listed.insert(name);
      if (what == "retire") retired[listed.extract(name).value()] = number;
      if (what == "forget") retired.erase(name);
      if (what == "reserve") end_of_jobs += number;
    }
  }

  std::string whole() override { return history; }

  void for_each_retired(const std::function<void(const retired_segment&)>& visit) override {
    if (flaw == sabotage::forgets_retired) return;
    for (const auto& [name, record] : retired) visit({name, 1, record});
  }

  std::vector<std::string> forget_retired(std::uint64_t record) override {
    std::vector<std::string> names;
    std::string changes;
    for (const auto& [name, since] : retired) {
      if (since <= record) changes += fmt::format("forget {} 0\n", names.emplace_back(name));
    }
    if (!changes.empty()) commit(changes);
    return names;
  }

  bool names_pack(const std::string& pack) override {
    const auto is_in_it = [&](const std::string& name) { return object_of(name) == pack; };
    return flaw != sabotage::forgets_packs && (std::ranges::any_of(listed, is_in_it) ||
                                               std::ranges::any_of(std::views::keys(retired), is_in_it));
  }

  std::function<void(const std::string&)> commit;
  sabotage flaw = sabotage::none;
  std::string history;
  std::set<std::string> listed;
  std::map<std::string, std::uint64_t> retired;
  job_id end_of_jobs = 1;
};

}  // namespace sixty::storage
