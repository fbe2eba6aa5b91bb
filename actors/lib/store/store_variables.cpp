#include "actors/lib/store/store_variables.hpp"

#include <map>

#include "actors/lib/store/object_store.hpp"
#include "actors/lib/store/store_url.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::storage {
namespace {

/// Names and values, whose names may be in any letter case.
class settings {
 public:
  settings(std::string_view text, char separator) {
    for (const std::string_view each : split(text, separator)) {
      const std::size_t sign = each.find('=');
      if (sign != std::string_view::npos)
        values_[ascii_lower(trim(each.substr(0, sign)))] = trim(each.substr(sign + 1));
    }
  }

  std::string get(std::string_view name, const std::string& otherwise = "") const {
    const auto found = values_.find(ascii_lower(name));
    return found == values_.end() || found->second.empty() ? otherwise : found->second;
  }

 private:
  std::map<std::string, std::string> values_;
};

bool is_under(const std::string& url, const std::string& endpoint) {
  return !endpoint.empty() && ascii_lower(url + "/").starts_with(ascii_lower(endpoint) + "/");
}

/// The emulator's account, whose key Microsoft publishes.
constexpr std::string_view development_storage =
    "AccountName=devstoreaccount1;BlobEndpoint=http://127.0.0.1:10000/devstoreaccount1;AccountKey="
    "Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==";

/// A connection string's credential goes only to its own account, and a token only to Azure's hosts.
void reach_azure(store_url& url, const settings& variables) {
  store_address& address = url.address;
  settings connection(variables.get("AZURE_STORAGE_CONNECTION_STRING"), ';');
  if (same_word(connection.get("UseDevelopmentStorage"), "true")) connection = {development_storage, ';'};
  const std::string endpoint(trim_end(connection.get("BlobEndpoint"), '/'));
  const bool is_its_account = is_under(address.endpoint, endpoint) ||
                              (url.is_cloud && same_word(connection.get("AccountName"), address.realm));
  if (is_its_account && !endpoint.empty()) address.endpoint = endpoint;
  if (address.credential.how != sign_in::none) return;
  if (is_its_account && !connection.get("AccountKey").empty()) {
    address.credential = {.how = sign_in::account_key, .secret = connection.get("AccountKey")};
  } else if (is_its_account && !connection.get("SharedAccessSignature").empty()) {
    address.credential = {.how = sign_in::signature,
                          .secret = std::string(trim(connection.get("SharedAccessSignature"), "?"))};
  } else if (!url.is_cloud && !is_its_account) {
    fail(errc::bad_argument,
         "{} is not Azure's or Amazon's. If it is a store, name it in AZURE_STORAGE_CONNECTION_STRING or "
         "AWS_ENDPOINT_URL.",
         url.origin);
  } else if (!variables.get("AZURE_CLIENT_SECRET").empty()) {
    std::string authority(trim_end(variables.get("AZURE_AUTHORITY_HOST", "login.microsoftonline.com"), '/'));
    if (!is_url(authority)) authority.insert(0, "https://");
    address.credential = {
        sign_in::service_principal, variables.get("AZURE_CLIENT_ID"), variables.get("AZURE_CLIENT_SECRET"),
        fmt::format("{}/{}/oauth2/v2.0/token", authority, variables.get("AZURE_TENANT_ID"))};
  } else if (!variables.get("SIXTY_MANAGED_IDENTITY").empty()) {
    address.credential = {sign_in::managed_identity, variables.get("AZURE_CLIENT_ID")};
  }
}

}  // namespace

std::string store_variables() {
  std::string lines;
  for (const char* name :
       {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_REGION", "AWS_DEFAULT_REGION",
        "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AZURE_STORAGE_CONNECTION_STRING", "AZURE_CLIENT_ID",
        "AZURE_CLIENT_SECRET", "AZURE_TENANT_ID", "AZURE_AUTHORITY_HOST", "SIXTY_MANAGED_IDENTITY",
        "SIXTY_STORE_TIMEOUT"}) {
    if (const char* given = std::getenv(name)) lines += fmt::format("{}={}\n", name, given);
  }
  return lines;
}

store_path locate_by_variables(const std::string& location, const std::string& variables) {
  if (!is_url(location)) return {local_files(), location};
  const settings given(variables, '\n');
  const std::string s3_endpoint(
      trim_end(given.get("AWS_ENDPOINT_URL_S3", given.get("AWS_ENDPOINT_URL")), '/'));
  store_url url(location, is_under(location, s3_endpoint) ? store_kind::s3 : store_kind::azure);
  store_address& address = url.address;
  if (address.kind == store_kind::azure) {
    reach_azure(url, given);
  } else {
    if (!s3_endpoint.empty() && !is_url(s3_endpoint))
      fail(errc::bad_config, "AWS_ENDPOINT_URL has to start with https:// or http://.");
    if (url.origin.empty() ||
        (!s3_endpoint.empty() && origin_of(s3_endpoint).ends_with(url.origin.substr(url.origin.find("://")))))
      address.endpoint = s3_endpoint;
    if (address.realm.empty()) address.realm = given.get("AWS_REGION", given.get("AWS_DEFAULT_REGION"));
    if (!given.get("AWS_ACCESS_KEY_ID").empty()) {
      address.credential = {sign_in::s3_key, given.get("AWS_ACCESS_KEY_ID"),
                            given.get("AWS_SECRET_ACCESS_KEY"), given.get("AWS_SESSION_TOKEN")};
    }
  }
  if (const std::string timeout = given.get("SIXTY_STORE_TIMEOUT"); !timeout.empty()) {
    const double seconds = std::strtod(timeout.c_str(), nullptr);
    if (!(seconds >= 0.01 && seconds <= 86'400))
      fail(errc::bad_config, "SIXTY_STORE_TIMEOUT has to be a number of seconds, and is {}.",
           quoted_excerpt(timeout));
    address.patience_ms = static_cast<std::uint32_t>(seconds * 1000);
  }
  return {std::make_shared<const store_address>(std::move(address)), std::move(url.key)};
}

}  // namespace sixty::storage
