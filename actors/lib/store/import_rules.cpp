#include "actors/lib/store/import_rules.hpp"

#include <algorithm>

#include "actors/lib/store/http.hpp"
#include "actors/lib/store/store_url.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::storage {
namespace {

constexpr std::size_t npos = std::string::npos;

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(fs::weakly_canonical(folder));
  return !relative.empty() && *relative.begin() != "..";
}

std::string with_slash(const std::string& url) { return url.ends_with('/') ? url : url + "/"; }

struct mapped_url {
  std::string target;
  std::string rest;
};

/// By the longest prefix that the URL starts with, in any of its forms.
std::optional<mapped_url> map_url(const import_rules& rules, const std::string& location) {
  const std::string url = usual_form(without_query(location));
  std::optional<mapped_url> best;
  for (const auto& [start, target] : rules.url_prefixes) {
    const std::string prefix = with_slash(usual_form(start));
    if (!same_word(with_slash(url).substr(0, prefix.size()), prefix)) continue;
    const std::string rest = url.substr(std::min(prefix.size(), url.size()));
    if (!best || rest.size() <= best->rest.size()) best = {target, rest};
  }
  return best;
}

[[noreturn]] void refuse_host(const std::string& origin) {
  fail(errc::unsupported,
       "sixty does not support reaching {}, which is not one of Azure's or Amazon's hosts for storage. The "
       "topology can list it in copy.hosts, or map the start of the URL with copy.url_prefixes.",
       origin);
}

std::string token_service(const import_rules& rules, const std::string& url) {
  if (const auto mapped = map_url(rules, url); mapped && is_url(mapped->target)) {
    if (percent_decoded(mapped->rest).find("..") != npos)
      fail(errc::bad_argument, "The URL of a token service cannot have .. in it.");
    return with_slash(mapped->target) + percent_encoded(mapped->rest, "/");
  }
  const std::string origin = origin_of(url);
  if (!is_token_service(url) && std::ranges::count(rules.hosts, origin) == 0) refuse_host(origin);
  return origin + percent_encoded(url.substr(origin.size()), "/");
}

bool is_for_s3(const std::optional<written_credential>& credential) {
  return credential && same_word(trim(credential->identity), "S3 Access Key");
}

store_credential s3_key_of(const written_credential& written) {
  const auto parts = split(trim(written.secret), ':');
  if (!is_for_s3(written) || parts.size() < 2 || parts.size() > 3) {
    fail(errc::bad_argument,
         "A credential for S3 has IDENTITY = 'S3 Access Key', and the key's id and its secret with a colon "
         "between. A session token may follow another colon.");
  }
  return {sign_in::s3_key, std::string(parts[0]), std::string(parts[1]),
          parts.size() == 3 ? std::string(parts[2]) : ""};
}

store_credential azure_credential_of(const written_credential& written, const import_rules& rules) {
  const std::string identity(trim(written.identity));
  const std::string secret(trim(written.secret));
  if (same_word(identity, "Managed Identity") || same_word(identity, "Managed Service Identity")) {
    if (rules.lends_managed_identity) return {sign_in::managed_identity};
    fail(errc::permission_denied,
         "The server does not lend its managed identity to statements. The topology can allow that, with "
         "copy.managed_identity.");
  }
  if (is_for_s3(written))
    fail(errc::bad_argument, "The credential is for S3, and the URL is of Azure Storage.");
  if (secret.empty())
    fail(errc::unsupported,
         "sixty does not support a credential with no key, signature or managed identity.");
  if (same_word(identity, "Shared Access Signature"))
    return {.how = sign_in::signature, .secret = secret.substr(secret.starts_with('?') ? 1 : 0)};
  if (const std::size_t at = identity.find('@'); at != npos && is_url(identity.substr(at))) {
    return {sign_in::service_principal, identity.substr(0, at), secret,
            token_service(rules, identity.substr(at + 1))};
  }
  return {.how = sign_in::account_key, .secret = secret};
}

/// The URL keeps its name in messages, and only what lies below the target can be reached.
store_url redirected(const std::string& location, const mapped_url& mapped, store_kind if_unclear) {
  const std::string shown = without_query(location);
  const bool is_http = same_word(shown.substr(0, 4), "http");
  const std::string plain = is_http ? percent_decoded(mapped.rest) : mapped.rest;
  const std::string rest =
      same_word(mapped.target.substr(0, 4), "http") ? percent_encoded(plain, "/") : plain;
  store_url url(with_slash(mapped.target) + rest + location.substr(shown.size()),
                usual_form(shown).starts_with("s3:") ? store_kind::s3 : if_unclear);
  const std::size_t hidden = url.key.size() - std::min(url.key.size(), plain.size());
  url.address.prefix = url.key.substr(0, hidden);
  url.key.erase(0, hidden);
  const std::size_t written_size = shown.size() - std::min(shown.size(), mapped.rest.size());
  url.address.shown =
      with_slash(with_slash(shown.substr(0, written_size)) + plain.substr(0, plain.size() - url.key.size()));
  return url;
}

}  // namespace

store_path import_rules::locate(const std::string& location,
                                const std::optional<written_credential>& credential) const {
  if (!is_url(location)) return {local_files(), fs::absolute(location)};
  const auto mapped = map_url(*this, location);
  if (mapped && !is_url(mapped->target))
    return {local_files(), mapped->target / fs::path(mapped->rest).relative_path()};
  const store_kind if_unclear = is_for_s3(credential) ? store_kind::s3 : store_kind::azure;
  const auto is_listed = [&](const std::string& origin) { return std::ranges::count(hosts, origin) > 0; };
  if (!mapped && same_word(location.substr(0, 4), "http") && !is_listed(origin_of(without_query(location)))) {
    // Before the rest of the URL is judged, which may have no container at all.
    const std::string origin = origin_of(without_query(location));
    if (!store_url(origin + "/any/any", if_unclear).is_cloud) refuse_host(origin);
  }
  store_url url = mapped ? redirected(location, *mapped, if_unclear) : store_url(location, if_unclear);
  store_address& address = url.address;
  if (!mapped && !url.is_cloud && !is_listed(url.origin)) {
    // s3://host:port does not say whether there is TLS.
    address.endpoint = replace_all(url.origin, "https://", "http://");
    if (!is_listed(address.endpoint)) refuse_host(url.origin);
  }
  if (credential)
    address.credential =
        address.kind == store_kind::s3 ? s3_key_of(*credential) : azure_credential_of(*credential, *this);
  address.patience_ms = timeout.count();
  return {std::make_shared<const store_address>(std::move(address)), std::move(url.key)};
}

store_path import_rules::container_of(const std::string& location,
                                      const std::optional<written_credential>& credential) const {
  const store_path found = locate(location, credential);
  if (!found.is_local()) return {found.store};
  if (is_url(location)) return {found.store, with_slash(map_url(*this, location)->target)};
  const fs::path fixed = found.key.substr(0, found.key.find_first_of("*?["));
  return {found.store, with_slash(fs::is_directory(fixed) ? fixed : fixed.parent_path())};
}

fs::path import_rules::confined(const fs::path& path) const {
  if (allows_any_folder) return path;
  std::error_code unreadable;
  fs::path resolved = fs::weakly_canonical(path, unreadable);
  const auto holds_it = [&](const std::string& folder) {
    return !unreadable && !is_url(folder) && is_within(resolved, folder);
  };
  if (std::ranges::any_of(folders, holds_it) ||
      std::ranges::any_of(url_prefixes, holds_it, [](const auto& entry) { return entry.second; })) {
    return resolved;
  }
  fail(errc::permission_denied,
       "{} is outside the folders that statements may use. They are set by copy.import_folders in the "
       "topology.",
       quoted_excerpt(path.string()));
}

}  // namespace sixty::storage
