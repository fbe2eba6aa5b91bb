#include "actors/lib/store/store_url.hpp"

#include <algorithm>

#include "actors/lib/store/http.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::storage {
namespace {

constexpr std::size_t npos = std::string::npos;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool has_only(std::string_view name, std::string_view marks) {
  return !name.empty() && std::ranges::all_of(name, [&](char c) {
    return is_ascii_letter(c) || is_digit(c) || marks.find(c) != npos;
  });
}

/// Removes and gives what comes before the next slash.
std::string take_part(std::string& path) {
  std::string part = path.substr(0, path.find('/'));
  path.erase(0, part.size() + 1);
  return part;
}

struct url_parts {
  explicit url_parts(const std::string& url)
      : scheme(ascii_lower(url.substr(0, url.find("://")))), path(url.substr(scheme.size() + 3)) {
    host = take_part(path);
  }

  bool is_http() const { return is_among(scheme, {"http", "https"}); }
  bool has_container_first() const { return is_among(scheme, {"wasb", "wasbs", "abfs", "abfss"}); }
  bool is_s3() const { return is_among(scheme, {"s3", "s3a", "s3n"}); }

  std::string scheme;
  std::string path;
  std::string host;
};

/// The name of the blob service, if the host is that or the account's Data Lake service.
std::optional<std::string> blob_host(const std::string& written) {
  const std::string host = ascii_lower(written);
  const std::string account = host.substr(0, host.find('.'));
  for (const char* cloud : {"core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn"}) {
    std::string blob = fmt::format("{}.blob.{}", account, cloud);
    if (has_only(account, "") && is_among(host, {blob, fmt::format("{}.dfs.{}", account, cloud)}))
      return blob;
  }
  return std::nullopt;
}

struct amazon_host {
  /// Either may be empty.
  std::string bucket;
  std::string region;
};

/// [bucket.]s3[.region].amazonaws.com, or with a hyphen before the region. Requests never go to the host as
/// it was written, but to one that is made of these two.
std::optional<amazon_host> read_amazon_host(const std::string& written) {
  const std::string host = "." + ascii_lower(written);
  const std::size_t end = host.rfind(".amazonaws.com");
  const std::size_t service = end == npos ? npos : host.rfind(".s3", end);
  if (service == npos || !is_among(host.substr(end), {".amazonaws.com", ".amazonaws.com.cn"}))
    return std::nullopt;
  const std::string region = host.substr(service + 3, end - service - 3);
  if (!region.empty() && (region.find_first_of(".-") != 0 || !has_only(region.substr(1), "-")))
    return std::nullopt;
  return amazon_host{host.substr(1, std::max<std::size_t>(service, 1) - 1),
                     region.empty() ? "" : region.substr(1)};
}

void check_scheme(const url_parts& parts) {
  if (parts.is_http() || parts.is_s3()) return;
  fail(errc::unsupported,
       "sixty does not support {}. It takes URLs of Azure Storage and of S3, such as "
       "https://account.blob.core.windows.net/container/path and s3://bucket/path.",
       parts.has_container_first() ? "that form of URL with a host that is not Azure's"
                                   : printable(parts.scheme) + ":// URLs");
}

void check_climbs_nowhere(const std::string& key, const std::string& shown) {
  const std::string folders = replace_all(key, "\\", "/");
  for (const std::string_view part : split(folders, '/')) {
    if (is_among(part, {".", ".."}))
      fail(errc::bad_argument, "{} has . or .. as a folder, which a store does not have.", printable(shown));
  }
}

}  // namespace

bool is_url(std::string_view location) { return location.find("://") != npos; }

std::string without_query(const std::string& location) {
  if (!is_url(location)) return location;
  // In the other forms, a question mark can be a wildcard.
  const std::size_t mark = location.find('?');
  const std::string rest = mark == npos ? "" : ascii_lower(location.substr(mark));
  const bool is_query =
      url_parts(location).is_http() || rest.find("sig=") != npos || rest.find("signature=") != npos;
  return is_query ? location.substr(0, mark) : location;
}

std::string usual_form(const std::string& url) {
  url_parts parts(url);
  if (parts.is_s3()) return "s3" + url.substr(parts.scheme.size());
  if (const std::size_t at = parts.host.find('@'); parts.has_container_first() && at != npos) {
    parts.path = parts.host.substr(0, at) + "/" + parts.path;
    parts.host.erase(0, at + 1);
  }
  const auto host = parts.is_http() || parts.has_container_first() ? blob_host(parts.host) : std::nullopt;
  return host ? fmt::format("https://{}/{}", *host, parts.path) : url;
}

std::string origin_of(const std::string& url) {
  const url_parts parts(url);
  if (!has_only(parts.host, ".-_:[]")) {
    // A name with an @ may have a password before that.
    fail(errc::bad_argument, "A URL's host has to be a name or an address, with or without a port.");
  }
  return ascii_lower(fmt::format("{}://{}", parts.scheme, parts.host));
}

bool is_token_service(const std::string& url) {
  return is_among(origin_of(url), {"https://login.microsoftonline.com", "https://login.windows.net",
                                   "https://login.microsoftonline.us", "https://login.chinacloudapi.cn",
                                   "https://login.partner.microsoftonline.cn"});
}

store_url::store_url(const std::string& written, store_kind if_unclear) {
  const std::string shown = without_query(written);
  const bool is_encoded = url_parts(shown).is_http();
  url_parts parts(usual_form(shown));
  check_scheme(parts);
  const auto amazon = read_amazon_host(parts.host);
  const bool is_azure = parts.is_http() && blob_host(parts.host);
  const bool is_bare_bucket = parts.is_s3() && !amazon && parts.host.find(':') == npos;
  is_cloud = amazon || is_azure || is_bare_bucket;
  address.kind = is_azure ? store_kind::azure : is_cloud || parts.is_s3() ? store_kind::s3 : if_unclear;
  if (!is_bare_bucket)
    origin = origin_of(fmt::format("{}://{}", parts.is_s3() ? "https" : parts.scheme, parts.host));
  if (amazon) {
    address.realm = amazon->region;
  } else if (address.kind == store_kind::s3) {
    address.endpoint = origin;
  } else {
    address.realm = is_azure ? parts.host.substr(0, parts.host.find('.')) : take_part(parts.path);
    address.endpoint = is_azure ? origin : origin + "/" + percent_encoded(address.realm);
  }
  address.container = is_bare_bucket                      ? parts.host
                      : amazon && !amazon->bucket.empty() ? amazon->bucket
                                                          : take_part(parts.path);
  if (!has_only(address.container, "-._$") || address.container.starts_with('.') ||
      address.realm.starts_with('.')) {
    fail(errc::bad_argument, "{} names no {}.", quoted_excerpt(shown),
         address.kind == store_kind::azure ? "container" : "bucket");
  }
  key = is_encoded ? percent_decoded(parts.path) : parts.path;
  key_size = parts.path.size();
  check_climbs_nowhere(key, shown);
  address.shown = std::string(trim_end(shown.substr(0, shown.size() - key_size), '/')) + "/";
  if (shown.size() + 1 >= written.size()) return;
  if (address.kind != store_kind::azure)
    fail(errc::unsupported,
         "sixty does not support a query in a URL of S3. Give an access key in its place.");
  address.credential = {.how = sign_in::signature, .secret = written.substr(shown.size() + 1)};
}

}  // namespace sixty::storage
