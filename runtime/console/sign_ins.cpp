#include "runtime/console/sign_ins.hpp"

#include "actors/lib/os/secrets.hpp"
#include "actors/lib/values/calendar.hpp"
#include "messages/catalog/access.hpp"
#include "messages/types/names.hpp"

namespace sixty {
namespace {

constexpr std::int64_t lifetime = values::ticks_per_day / 2;
constexpr std::size_t most_for_a_login = 256;

}  // namespace

std::string sign_ins::add(const std::string& login, const std::string& password) {
  const std::int64_t now = values::ticks_now();
  // The console's own connection would need neither.
  if (login.empty() || password.empty()) fail(errc::login_failed, "Give a login and its password.");
  open({.user = login, .password = password}, true, "");
  const std::scoped_lock lock(mutex_);
  // One login's sign-ins never end another's.
  const auto is_others = [&](const auto& each) { return !same_name(*each.second.user, login); };
  if (logins_.size() - std::ranges::count_if(logins_, is_others) == most_for_a_login) {
    logins_.erase(std::ranges::min_element(
        logins_, {}, [&](const auto& each) { return std::pair(is_others(each), each.second.signed_in); }));
  }
  return logins_.emplace(os::random_token(32), protocol::hello{.user = login, .signed_in = now}).first->first;
}

void sign_ins::remove(const std::string& token) {
  const std::scoped_lock lock(mutex_);
  logins_.erase(token);
}

bool sign_ins::is_administrators(const std::string& token) const {
  return os::same_secret(token, administrators_token_);
}

protocol::hello sign_ins::find(const std::string& token) {
  if (is_administrators(token)) return {};
  if (token.empty()) fail(errc::login_failed, "Sign in, or use the link that `sixty status` prints.");
  const std::scoped_lock lock(mutex_);
  for (const auto& [known, login] : logins_) {
    if (!os::same_secret(known, token)) continue;
    if (values::ticks_now() - *login.signed_in >= lifetime)
      fail(errc::login_failed, "Your sign-in has ended, because it lasts 12 hours.");
    return login;
  }
  fail(errc::login_failed,
       "Your sign-in or link is no longer known. The warehouse has restarted, or you have signed out in "
       "another tab.");
}

std::string sign_ins::login_of(const std::string& token) {
  return find(token).user.value_or(std::string(administrator));
}

std::unique_ptr<connection> sign_ins::open(protocol::hello login, bool is_watcher,
                                           const std::string& database) {
  login.database = database;
  login.application = "sixty console";
  login.watcher = is_watcher;
  return std::make_unique<connection>(context_, route_, std::move(login));
}

std::unique_ptr<connection> sign_ins::connect(const std::string& token, bool is_watcher,
                                              const std::string& database) {
  const protocol::hello login = find(token);
  std::unique_ptr<connection> made;
  const auto fault = attempt([&] { made = open(login, is_watcher, database); });
  if (fault && fault->number == errc::login_failed && login.user) {
    fail(errc::login_failed, "Your sign-in has ended, because the login {} was changed, disabled or dropped.",
         *login.user);
  }
  if (fault) throw failure(*fault);
  return made;
}

}  // namespace sixty
