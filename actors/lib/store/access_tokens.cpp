#include "actors/lib/store/access_tokens.hpp"

#include <algorithm>
#include <mutex>
#include <nlohmann/json.hpp>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::storage {
namespace {

using std::chrono::seconds;
using steady = std::chrono::steady_clock;

const std::string resource = "https://storage.azure.com/";

struct token {
  std::string text;
  steady::time_point renewal;
};

/// App Service and Container Apps name an endpoint of their own, and virtual machines have a fixed one.
http_request request_of_identity(const std::string& client) {
  const char* endpoint = std::getenv("IDENTITY_ENDPOINT");
  const char* header = std::getenv("IDENTITY_HEADER");
  http_request request{
      .origin = endpoint != nullptr ? endpoint : "http://169.254.169.254/metadata/identity/oauth2/token",
      .query = {{"resource", resource}, {"api-version", header != nullptr ? "2019-08-01" : "2018-02-01"}},
      .headers = {{"metadata", "true"}}};
  if (header != nullptr) request.headers["x-identity-header"] = header;
  if (!client.empty()) request.query["client_id"] = client;
  return request;
}

std::string form_of(const store_credential& principal) {
  const bool is_second_version = principal.token.find("/v2.0/") != std::string::npos;
  return encoded_query(
      {{"grant_type", "client_credentials"},
       {"client_id", principal.user},
       {"client_secret", principal.secret},
       {is_second_version ? "scope" : "resource", resource + (is_second_version ? ".default" : "")}});
}

/// Some services send numbers as text.
std::string text_in(const nlohmann::json& answer, const char* name) {
  const nlohmann::json found = answer.is_object() ? answer.value(name, nlohmann::json()) : nlohmann::json();
  return found.is_string() ? found.get<std::string>() : found.is_number() ? found.dump() : "";
}

token fetch(const store_credential& credential, const http_limits& limits) {
  const bool is_identity = credential.how == sign_in::managed_identity;
  const std::string form = form_of(credential);
  http_request request =
      is_identity ? request_of_identity(credential.user)
                  : http_request{.method = "POST",
                                 .origin = credential.token,
                                 .headers = {{"content-type", "application/x-www-form-urlencoded"}},
                                 .body = form};
  const http_response response = exchange([&] { return request; }, limits);
  const auto answer = nlohmann::json::parse(response.body, nullptr, false);
  if (!response.is_success() || text_in(answer, "access_token").empty()) {
    const std::string code = text_in(answer, "error");
    const bool is_plain =
        code.size() < 40 && std::ranges::all_of(code, [](char c) { return is_ascii_letter(c) || c == '_'; });
    fail(errc::store_refused, "The token service refused the {} ({}).",
         is_identity ? "managed identity" : "service principal's credential",
         trim(fmt::format("{} {}", response.status, is_plain ? code : "")));
  }
  const std::int64_t end = std::strtoll(text_in(answer, "expires_on").c_str(), nullptr, 10);
  const std::int64_t life =
      end > 0 ? end - std::time(nullptr) : std::strtoll(text_in(answer, "expires_in").c_str(), nullptr, 10);
  return {text_in(answer, "access_token"),
          steady::now() + seconds(std::clamp<std::int64_t>(life / 2, 0, 3600))};
}

}  // namespace

std::string access_token(const store_credential& credential, const http_limits& limits) {
  static std::mutex mutex;
  static std::map<std::array<std::string, 3>, token> known;
  const std::array key{credential.user, credential.secret, credential.token};
  {
    const std::scoped_lock lock(mutex);
    std::erase_if(known, [](const auto& each) { return each.second.renewal <= steady::now(); });
    if (known.contains(key)) return known.at(key).text;
  }
  token fetched = fetch(credential, limits);
  const std::scoped_lock lock(mutex);
  return (known[key] = std::move(fetched)).text;
}

}  // namespace sixty::storage
