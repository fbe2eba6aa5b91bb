#include "runtime/console/editor_runs.hpp"

#include <algorithm>

namespace sixty {
namespace {

constexpr std::size_t most_kept = 256;

bool has_ended(const editor_runs::run& run) { return run.outcome.has_value(); }

}  // namespace

editor_runs::run* editor_runs::lookup(const name& called) {
  const auto found = std::ranges::find(runs_, called, &run::called);
  return found == runs_.end() ? nullptr : &*found;
}

void editor_runs::add(run added) {
  const auto oldest = std::ranges::find_if(runs_, has_ended);
  if (runs_.size() >= most_kept && oldest != runs_.end()) runs_.erase(oldest);
  runs_.push_back(std::move(added));
}

editor_runs::start editor_runs::begin(const name& called, const std::string& login, std::size_t most) {
  const std::scoped_lock lock(mutex_);
  if (lookup(called) != nullptr) return start::repeated;
  const std::size_t going =
      std::ranges::count_if(runs_, [&](const run& each) { return !has_ended(each) && each.login == login; });
  if (going >= most) return start::too_many;
  add({.called = called, .login = login});
  return start::begun;
}

void editor_runs::end(const name& called, run_outcome outcome) {
  const std::scoped_lock lock(mutex_);
  lookup(called)->outcome = std::move(outcome);
}

void editor_runs::stop(const name& called) {
  const std::scoped_lock lock(mutex_);
  if (run* known = lookup(called)) {
    known->is_stopped = true;
  } else {
    add({called, true, run_outcome()});
  }
}

bool editor_runs::is_stopped(const name& called) {
  const std::scoped_lock lock(mutex_);
  return lookup(called)->is_stopped;
}

std::optional<editor_runs::run> editor_runs::find(const name& called) {
  const std::scoped_lock lock(mutex_);
  const run* known = lookup(called);
  return known == nullptr ? std::nullopt : std::optional(*known);
}

}  // namespace sixty
