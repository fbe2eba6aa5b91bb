#include "tests/support/test_store.hpp"

#include <fmt/ranges.h>
#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "actors/lib/store/store_variables.hpp"
#include "messages/base/error.hpp"

namespace sixty::test {

std::optional<fs::path> conda_program(const std::string& name) {
  if (const char* folder = std::getenv("SIXTY_CONDA_PROGRAMS")) return fs::path(folder) / name;
  WARN("CLIENT_NOT_INSTALLED: scripts/test installs " << name << " if it finds micromamba.");
  return std::nullopt;
}

lent_variables::lent_variables(const words& settings) {
  for (const auto& each : settings) {
    const std::string& name = names_.emplace_back(each.substr(0, each.find('=')));
    ::setenv(name.c_str(), each.c_str() + name.size() + 1, 1);
  }
}

lent_variables::~lent_variables() {
  for (const auto& each : names_) ::unsetenv(each.c_str());
}

test_store::test_store(store_kind kind)
    : kind_(kind),
      server_({"python3", "-B", "-m", "stores", kind == store_kind::azure ? "azure" : "s3", folder_.path()},
              {"PYTHONPATH=" + (sources() / "scripts").string()}),
      facts_(nlohmann::json::parse(next_answer()).get<decltype(facts_)>()) {}

std::string test_store::next_answer() {
  wait_until("the store answers", [&] {
    if (server_.has_ended()) fail(errc::internal, "The store has ended: {}", server_.errors());
    return server_.output().find('\n', answered_) != std::string::npos;
  });
  const std::string output = server_.output();
  return output.substr(std::exchange(answered_, output.size()));
}

std::string test_store::url(const std::string& key) const {
  return fmt::format("{}{}/lake/{}", fact("origin"), kind_ == store_kind::azure ? "/" + fact("account") : "",
                     key);
}

words test_store::variables() const {
  if (kind_ == store_kind::s3) {
    return {"AWS_ENDPOINT_URL=" + fact("origin"), "AWS_ACCESS_KEY_ID=" + fact("s3_user"),
            "AWS_SECRET_ACCESS_KEY=" + fact("s3_secret")};
  }
  return {fmt::format("AZURE_STORAGE_CONNECTION_STRING=AccountName={0};AccountKey={1};BlobEndpoint={2}/{0}",
                      fact("account"), fact("account_key"), fact("origin"))};
}

std::string test_store::credential() const {
  if (kind_ == store_kind::azure)
    return fmt::format("IDENTITY = 'Storage Account Key', SECRET = '{}'", fact("account_key"));
  return fmt::format("IDENTITY = 'S3 Access Key', SECRET = '{}:{}'", fact("s3_user"), fact("s3_secret"));
}

std::string test_store::allowed() const {
  return fmt::format("copy.hosts=['{}', '{}']", fact("origin"), fact("tls_origin"));
}

std::shared_ptr<storage::object_store> test_store::open(const std::string& more_variables) const {
  return storage::open_store(
      storage::locate_by_variables(url(), fmt::format("{}\n{}", fmt::join(variables(), "\n"), more_variables))
          .store);
}

words test_store::keys(const std::string& start) const {
  words found;
  for (const auto& each : open()->list(start)) found.push_back(each.key);
  return found;
}

words test_store::behave(const std::string& mischief) {
  server_.feed(mischief + "\n");
  return nlohmann::json::parse(next_answer()).get<words>();
}

}  // namespace sixty::test
