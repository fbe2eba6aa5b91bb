#include "actors/lib/store/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <charconv>
#include <mutex>
#include <random>
#include <thread>

#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::storage {
namespace {

using std::chrono::milliseconds;
using steady = std::chrono::steady_clock;

constexpr std::size_t largest_body = 256 * mebibyte;
constexpr int most_tries = 10;

void check_cancelled(const cancellation& cancelled) {
  if (cancelled && *cancelled) fail(errc::cancelled, "The job was cancelled.");
}

/// A handle keeps its connections open, so one that is given back spares the next request its handshakes.
class borrowed_handle {
 public:
  borrowed_handle() {
    const std::scoped_lock lock(shelf().mutex);
    auto& idle = shelf().idle;
    handle_ = idle.empty() ? curl_easy_init() : idle.back();
    if (handle_ == nullptr) throw std::bad_alloc();
    if (!idle.empty()) idle.pop_back();
  }
  borrowed_handle(const borrowed_handle&) = delete;
  ~borrowed_handle() {
    curl_easy_reset(handle_);
    const std::scoped_lock lock(shelf().mutex);
    shelf().idle.push_back(handle_);
  }

  void set(CURLoption option, auto given) const { curl_easy_setopt(handle_, option, given); }
  CURL* get() const { return handle_; }

 private:
  struct idle_handles {
    std::mutex mutex;
    std::vector<CURL*> idle;
  };

  /// Never destroyed, since a transfer may still be ending as the process does.
  static idle_handles& shelf() {
    static auto* const all = (curl_global_init(CURL_GLOBAL_DEFAULT), new idle_handles());
    return *all;
  }

  CURL* handle_;
};

/// One try.
class transfer {
 public:
  transfer(const http_request& request, const http_limits& limits)
      : request_(request), limits_(limits), unsent_(request.body) {}

  CURLcode run() {
    std::string query = encoded_query(request_.query);
    query += (query.empty() || request_.more_query.empty() ? "" : "&") + request_.more_query;
    const borrowed_handle handle;
    handle.set(CURLOPT_URL, (request_.origin + request_.path + (query.empty() ? "" : "?" + query)).c_str());
    // Otherwise curl would wait for leave to send the body, and invent its type.
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(curl_slist_append(nullptr, "Expect:"),
                                                               curl_slist_free_all);
    for (const auto& [name, text] : request_.headers) {
      if (text.find_first_of("\r\n") != std::string::npos)
        fail(errc::store_refused, "The credential has a line break in it.");
      curl_slist_append(headers.get(), fmt::format("{}: {}", name, text).c_str());
    }
    handle.set(CURLOPT_HTTPHEADER, headers.get());
    set_limits(handle);
    set_method(handle);
    const CURLcode outcome = curl_easy_perform(handle.get());
    check_cancelled(limits_.cancelled);
    if (is_stalled_) return CURLE_OPERATION_TIMEDOUT;
    return outcome == CURLE_OK && response.is_success() && filled_ < request_.into.size() ? CURLE_PARTIAL_FILE
                                                                                          : outcome;
  }

  http_response response;

 private:
  void set_limits(const borrowed_handle& handle) {
    handle.set(CURLOPT_PROTOCOLS_STR, "http,https");
    handle.set(CURLOPT_PATH_AS_IS, 1L);
    handle.set(CURLOPT_NOSIGNAL, 1L);
    handle.set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    handle.set(CURLOPT_USERAGENT, "sixty/" SIXTY_VERSION);
    handle.set(CURLOPT_BUFFERSIZE, long{512 * kibibyte});
    handle.set(CURLOPT_UPLOAD_BUFFERSIZE, long{512 * kibibyte});
    if (const char* authorities = std::getenv("SSL_CERT_FILE")) handle.set(CURLOPT_CAINFO, authorities);
    handle.set(CURLOPT_NOPROGRESS, 0L);
    handle.set(CURLOPT_XFERINFODATA, this);
    handle.set(
        CURLOPT_XFERINFOFUNCTION, +[](transfer* self, curl_off_t, curl_off_t received, curl_off_t,
                                      curl_off_t sent) { return self->goes_on(received + sent) ? 0 : 1; });
  }

  void set_method(const borrowed_handle& handle) {
    if (request_.method == "HEAD") handle.set(CURLOPT_NOBODY, 1L);
    if (is_one_of(std::string_view(request_.method), std::string_view("PUT"), std::string_view("POST"))) {
      handle.set(CURLOPT_UPLOAD, 1L);
      handle.set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(unsent_.size()));
      // curl would silently send it again if a kept connection broke, and a conditional put has to know.
      handle.set(CURLOPT_SEEKFUNCTION, +[](void*, curl_off_t, int) { return CURL_SEEKFUNC_FAIL; });
    }
    handle.set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    handle.set(CURLOPT_READDATA, this);
    handle.set(
        CURLOPT_READFUNCTION, +[](char* to, std::size_t, std::size_t size, transfer* self) {
          const std::size_t copied = self->unsent_.copy(to, size);
          self->unsent_.remove_prefix(copied);
          return copied;
        });
    handle.set(CURLOPT_HEADERDATA, this);
    handle.set(
        CURLOPT_HEADERFUNCTION, +[](char* line, std::size_t, std::size_t size, transfer* self) {
          self->take_header({line, size});
          return size;
        });
    handle.set(CURLOPT_WRITEDATA, this);
    handle.set(
        CURLOPT_WRITEFUNCTION, +[](char* bytes, std::size_t, std::size_t size, transfer* self) {
          return self->take_body({bytes, size}) ? size : 0;
        });
  }

  /// A trickle does not count as progress.
  bool goes_on(curl_off_t bytes) {
    constexpr curl_off_t least_progress = 16 * kibibyte;
    constexpr int slow_factor = 20;
    if (bytes >= bytes_at_progress_ + least_progress)
      std::tie(bytes_at_progress_, last_progress_) = std::pair(bytes, steady::now());
    is_stalled_ = steady::now() - last_progress_ > limits_.patience * (request_.is_slow ? slow_factor : 1);
    return !is_stalled_ && !(limits_.cancelled && *limits_.cancelled);
  }

  void take_header(std::string_view line) {
    if (line.starts_with("HTTP/")) {
      response = {};
      const std::string_view code = line.substr(line.find(' ') + 1);
      std::from_chars(code.begin(), code.end(), response.status);
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      response.headers[ascii_lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
    }
  }

  bool take_body(std::string_view bytes) {
    if (request_.into.empty() || !response.is_success())
      return response.body.append(bytes).size() <= largest_body;
    if (bytes.size() > request_.into.size() - filled_) return false;
    filled_ += bytes.copy(request_.into.data() + filled_, bytes.size());
    return true;
  }

  const http_request& request_;
  const http_limits& limits_;
  std::string_view unsent_;
  std::size_t filled_ = 0;
  curl_off_t bytes_at_progress_ = 0;
  steady::time_point last_progress_ = steady::now();
  bool is_stalled_ = false;
};

/// How often it is worth trying in all.
int tries_for(CURLcode outcome) {
  if (outcome == CURLE_COULDNT_RESOLVE_HOST) return 2;
  return is_one_of(outcome, CURLE_COULDNT_CONNECT, CURLE_OPERATION_TIMEDOUT, CURLE_SEND_ERROR,
                   CURLE_RECV_ERROR, CURLE_GOT_NOTHING, CURLE_PARTIAL_FILE, CURLE_SSL_CONNECT_ERROR,
                   CURLE_SEND_FAIL_REWIND)
             ? most_tries
             : 1;
}

[[noreturn]] void fail_transfer(CURLcode outcome, const std::string& origin, const http_limits& limits,
                                int tries) {
  const std::string cause = [&]() -> std::string {
    switch (outcome) {
      case CURLE_OPERATION_TIMEDOUT:
        return fmt::format("stalled for {:g} s", static_cast<double>(limits.patience.count()) / 1000);
      case CURLE_COULDNT_RESOLVE_HOST: return "is a name that this machine cannot look up";
      case CURLE_COULDNT_CONNECT: return "does not take connections";
      case CURLE_PEER_FAILED_VERIFICATION:
        return "has a certificate that this machine does not trust. SSL_CERT_FILE can name its authority";
      case CURLE_WRITE_ERROR: return "sent more than was asked for";
      default: return fmt::format("broke off: {}", curl_easy_strerror(outcome));
    }
  }();
  fail(errc::store_failed, "{} {}.{}", origin, cause,
       tries > 1 ? fmt::format(" It was tried {} times.", tries) : "");
}

/// Waits are spread at random, so that many clients do not all come back at once.
void back_off(int tries, const http_limits& limits) {
  thread_local std::minstd_rand random(std::random_device{}());
  const milliseconds longest = std::min(milliseconds(25 << tries), limits.patience / 4);
  const auto until = steady::now() + longest * std::uniform_real_distribution(0.5, 1.0)(random);
  for (; steady::now() < until; std::this_thread::sleep_for(milliseconds(10)))
    check_cancelled(limits.cancelled);
}

}  // namespace

std::string http_response::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

http_response exchange(const std::function<http_request()>& make, const http_limits& limits,
                       const std::function<bool(const http_response&)>& is_passing) {
  const auto deadline = steady::now() + 2 * limits.patience;
  for (int tries = 1;; ++tries) {
    check_cancelled(limits.cancelled);
    const http_request request = make();
    transfer attempted(request, limits);
    const CURLcode outcome = attempted.run();
    http_response& response = attempted.response;
    const bool has_time = steady::now() < deadline;
    if (outcome != CURLE_OK) {
      if (!has_time || tries >= tries_for(outcome)) fail_transfer(outcome, request.origin, limits, tries);
    } else if (!has_time || tries == most_tries ||
               !(is_one_of(response.status, 408L, 429L, 500L, 502L, 503L, 504L) ||
                 (is_passing && is_passing(response)))) {
      response.was_repeated = tries > 1;
      return std::move(response);
    }
    back_off(tries, limits);
  }
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char each : text) {
    const bool stays = is_ascii_letter(each) || is_digit(each) || is_one_of(each, '-', '.', '_', '~') ||
                       kept.find(each) != std::string_view::npos;
    encoded += stays ? std::string(1, each) : fmt::format("%{:02X}", static_cast<std::uint8_t>(each));
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  int size = 0;
  const std::unique_ptr<char, void (*)(void*)> decoded(
      curl_easy_unescape(nullptr, std::string(text).c_str(), static_cast<int>(text.size()), &size),
      curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), static_cast<std::size_t>(size)};
}

std::string encoded_query(const name_values& query) {
  std::vector<std::string> pairs;
  for (const auto& [name, text] : query) pairs.push_back(percent_encoded(name) + "=" + percent_encoded(text));
  return join(pairs, "&");
}

}  // namespace sixty::storage
