#include "actors/history/unsaved_history.hpp"

#include <algorithm>

#include "actors/lib/system_views/skew.hpp"
#include "actors/lib/values/calendar.hpp"

namespace sixty {
namespace {

bool is_close(const table_ptr& table, const table_ptr& last) {
  return table && last &&
         std::max(table->rows, last->rows) - std::min(table->rows, last->rows) <= table->rows / 100 + 100;
}

}  // namespace

void unsaved_history::note_commit(const snapshot_ptr& latest, const std::set<object_id>& ids) {
  latest_ = latest;
  for (const object_id id : ids) {
    if (id <= 0) continue;
    const table_ptr table = table_with_id(*latest, id);
    auto& versions = versions_[id];
    // A run of small changes is one sample.
    if (!versions.empty() && is_close(table, versions.back().second)) versions.pop_back();
    versions.emplace_back(values::ticks_now(), table);
  }
}

void unsaved_history::save_to(history_store& store) const {
  if (empty()) return;
  std::vector<skew_sample> samples;
  std::vector<object_id> dropped;
  for (const auto& [id, versions] : versions_) {
    for (const auto& [taken, table] : versions) {
      if (table) {
        samples.push_back(system_views::spread(*table, latest_->distributions).sample(id, taken));
      } else {
        dropped.push_back(id);
      }
    }
  }
  if (!versions_.empty()) samples.push_back(system_views::spread(*latest_).sample(0, values::ticks_now()));
  store.save(requests_.all(), samples, dropped);
}

}  // namespace sixty
