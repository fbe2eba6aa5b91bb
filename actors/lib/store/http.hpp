#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <span>

#include "actors/lib/store/object_store.hpp"

// HTTP, as object stores need it. TLS is verified, no redirect is followed, and every wait ends.
namespace sixty::storage {

/// Headers have their names in lower case.
using name_values = std::map<std::string, std::string>;

struct http_request {
  std::string method = "GET";
  /// The scheme, the host and any port.
  std::string origin;
  /// Encoded.
  std::string path;
  /// Not encoded. `more_query` is, and follows it.
  name_values query;
  std::string more_query;
  name_values headers;
  std::string_view body;
  /// Where the body of a success goes, if not into the response. Fewer bytes count as a broken connection.
  std::span<char> into;
  /// The server may take minutes to answer.
  bool is_slow = false;
};

struct http_response {
  long status = 0;
  name_values headers;
  std::string body;
  /// An earlier try may have had its effect.
  bool was_repeated = false;

  bool is_success() const { return status / 100 == 2; }
  /// Empty if there is none.
  std::string header(const std::string& name) const;
};

struct http_limits {
  /// How long a try may go without progress. No try starts later than twice that after the first.
  std::chrono::milliseconds patience;
  cancellation cancelled;
};

/// Sends what `make` gives, and does so again, after a growing wait, while the connection breaks, the server
/// says that it is busy or has failed, or `is_passing` holds. It gives the last response, whatever its
/// status, and throws if there is none. No error has any part of the request but its host.
http_response exchange(const std::function<http_request()>& make, const http_limits& limits,
                       const std::function<bool(const http_response&)>& is_passing = nullptr);

/// With all but letters, digits, -._~ and `kept` as %41.
std::string percent_encoded(std::string_view text, std::string_view kept = "");
std::string percent_decoded(std::string_view text);
/// a=1&b=2, in order of name.
std::string encoded_query(const name_values& query);

}  // namespace sixty::storage
