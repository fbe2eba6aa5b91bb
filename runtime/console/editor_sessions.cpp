#include "runtime/console/editor_sessions.hpp"

#include "runtime/console/http.hpp"

namespace sixty {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr std::ptrdiff_t most_for_a_login = 32;
/// A browser wakes a tab that is out of sight about once a minute.
constexpr auto patience_in_transaction = 5min;
constexpr auto patience = 60min;
constexpr auto time_to_reload = 5s;

}  // namespace

editor_sessions::entry* editor_sessions::living(const name& called) {
  const auto found = entries_.find(called);
  if (found == entries_.end()) return nullptr;
  entry& known = *found->second;
  if (!known.is_lent && (!known.held.link || attempt([&] { known.held.link->poll(); }))) {
    entries_.erase(found);
    return nullptr;
  }
  known.heard = steady_clock::now();
  known.is_leaving = false;
  return &known;
}

std::shared_ptr<editor_sessions::loan> editor_sessions::borrow(const name& called, const std::string& login,
                                                               bool resumes) {
  const std::scoped_lock lock(mutex_);
  if (const entry* known = living(called)) {
    if (known->is_lent) throw http::refusal(409, "The session is still busy with its last run.");
  } else if (resumes) {
    throw http::refusal(410,
                        "The editor's session has ended, with its temporary tables and any transaction.");
  } else if (std::ranges::count(entries_, login, [](const auto& each) { return each.second->login; }) >=
             most_for_a_login) {
    throw http::refusal(
        429, fmt::format("The login has {} editors open. Close one, or use `sixty sql`.", most_for_a_login));
  } else {
    entries_[called] = std::make_shared<entry>(entry{login});
  }
  const std::shared_ptr<entry> lender = entries_.at(called);
  lender->is_lent = true;
  lender->held.results.reset();
  const auto lent = std::make_shared<loan>(loan{std::move(lender->held.link), lender->held.now});
  return {lent.get(), [this, lender, lent](loan* /*returned*/) {
            const std::scoped_lock again(mutex_);
            lender->held = std::move(*lent);
            lender->is_lent = false;
            lender->heard = steady_clock::now();
          }};
}

std::optional<editor_sessions::state> editor_sessions::hear_from(const name& called) {
  const std::scoped_lock lock(mutex_);
  const entry* known = living(called);
  return known != nullptr ? std::optional(known->held.now) : std::nullopt;
}

void editor_sessions::expect_end(const name& called) {
  const std::scoped_lock lock(mutex_);
  if (entry* known = living(called)) known->is_leaving = true;
}

void editor_sessions::end(const name& called) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [&](const auto& each) {
    return each.first.token == called.token && (called.id.empty() || each.first.id == called.id);
  });
}

void editor_sessions::end_unheard() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [](const auto& each) {
    const entry& known = *each.second;
    const auto silence = steady_clock::now() - known.heard;
    return !known.is_lent &&
           (known.is_leaving
                ? silence > time_to_reload
                : silence > (known.held.now.transaction != 0 ? patience_in_transaction : patience));
  });
}

std::pair<std::shared_ptr<const kept_results>, std::string> editor_sessions::results_with(
    const std::string& key) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [called, known] : entries_) {
    if (known->held.results && os::same_secret(known->held.results->key, key))
      return {known->held.results, called.token};
  }
  return {};
}

}  // namespace sixty
