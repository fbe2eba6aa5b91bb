#include "runtime/console/sign_ins.hpp"

#include "actors/lib/os/secrets.hpp"
#include "actors/lib/values/calendar.hpp"

namespace sixty {
namespace {

constexpr std::int64_t lifetime = values::ticks_per_day / 2;
constexpr std::size_t most_kept = 1024;

}  // namespace

std::string sign_ins::add(const std::string& login, std::int64_t time) {
  const std::scoped_lock lock(mutex_);
  if (logins_.size() == most_kept) {
    logins_.erase(
        std::ranges::min_element(logins_, {}, [](const auto& each) { return each.second.signed_in; }));
  }
  return logins_.emplace(os::random_token(32), protocol::hello{.user = login, .signed_in = time})
      .first->first;
}

void sign_ins::remove(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  logins_.erase(token);
}

std::optional<protocol::hello> sign_ins::find(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [known, login] : logins_) {
    if (os::same_secret(known, token) && values::ticks_now() - *login.signed_in < lifetime) return login;
  }
  return std::nullopt;
}

}  // namespace sixty
