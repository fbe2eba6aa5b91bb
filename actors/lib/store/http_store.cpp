#include "actors/lib/store/http_store.hpp"

#include <openssl/hmac.h>

#include <algorithm>
#include <deque>

#include <utility>
#include "actors/lib/store/transfers.hpp"
#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::storage {
namespace {

class remote_object : public os::readable {
 public:
  remote_object(std::shared_ptr<http_store> store, stored_object object)
      : store_(std::move(store)), object_(std::move(object)) {}

  std::uint64_t size() const override { return object_.size; }
  bool is_remote() const override { return true; }
  std::size_t read_at(std::uint64_t offset, char* to, std::size_t size) const override {
    const std::size_t wanted = std::min(size, object_.size - std::min(offset, object_.size));
    if (wanted > 0) store_->read(object_, offset, {to, wanted});
    return wanted;
  }

 private:
  std::shared_ptr<http_store> store_;
  stored_object object_;
};

class part_writer : public object_writer {
 public:
  part_writer(std::shared_ptr<http_store> store, std::string key)
      : store_(std::move(store)), upload_{std::move(key)} {}
  ~part_writer() override {
    if (is_finished_ || upload_.id.empty()) return;
    // A part that arrived later would be kept.
    for (const auto& each : sending_) each.wait();
    attempt([&] { store_->abandon(upload_); });
  }

  void write(std::string_view bytes) override {
    // S3 takes 10,000 parts, and these make that 4 TB.
    const auto part_size = [&] { return 8 * mebibyte << (upload_.parts.size() + sending_.size()) / 1200; };
    while (!bytes.empty()) {
      if (unsent_.size() >= part_size()) send_part();
      const std::string_view next = bytes.substr(0, part_size() - unsent_.size());
      unsent_.append(next);
      bytes.remove_prefix(next.size());
    }
  }

  finished_upload finish() override {
    send_all();
    is_finished_ = true;
    return upload_;
  }

  void publish() override {
    if (upload_.id.empty()) return store_->put(upload_.key, unsent_.view());
    send_all();
    store_->publish(upload_);
    is_finished_ = true;
  }

 private:
  void send_part() {
    constexpr std::size_t most_sending = 3;
    if (upload_.id.empty()) upload_.id = store_->begin_upload(upload_.key);
    if (sending_.size() == most_sending) await_oldest();
    sending_.push_back(in_transfer(
        [store = store_, upload = finished_upload{upload_.key, upload_.id},
         number = upload_.parts.size() + sending_.size() + 1,
         part = share(std::exchange(unsent_, {}))] { return store->put_part(upload, number, part.view); }));
  }

  void await_oldest() {
    auto oldest = std::move(sending_.front());
    sending_.pop_front();
    upload_.parts.push_back(oldest.get());
  }

  void send_all() {
    send_part();
    while (!sending_.empty()) await_oldest();
  }

  std::shared_ptr<http_store> store_;
  finished_upload upload_;
  byte_buffer unsent_;
  std::deque<std::future<std::string>> sending_;
  bool is_finished_ = false;
};

bool lacks_container(const std::string& code) {
  return code == "ContainerNotFound" || code == "NoSuchBucket";
}

}  // namespace

std::string hmac_sha256(std::string_view key, std::string_view text) {
  std::string digest(32, '\0');
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

http_store::http_store(store_ptr address, cancellation cancelled)
    : object_store(std::move(address)),
      limits_{std::chrono::milliseconds(this->address()->patience_ms), std::move(cancelled)} {}

http_request http_store::about(std::string method, const std::string& whole_key) {
  return {.method = std::move(method), .path = "/" + percent_encoded(whole_key, "/")};
}

std::string http_store::without_quotes(std::string_view tag) { return std::string(trim(tag, "\"")); }

std::pair<std::string, std::string> http_store::parts_of(const std::string& endpoint) {
  const std::size_t slash = std::min(endpoint.find('/', endpoint.find("://") + 3), endpoint.size());
  return {endpoint.substr(0, slash), endpoint.substr(slash)};
}

// Only the code is ever shown, since the services' messages quote signatures and keys.
std::string http_store::code_of(const http_response& response) {
  std::string code = response.header("x-ms-error-code");
  if (pugi::xml_document answer;
      code.empty() && answer.load_buffer(response.body.data(), response.body.size())) {
    code = answer.child("Error").child_value("Code");
  }
  return code.size() < 64 && std::ranges::all_of(
                                 code, [](char c) { return is_ascii_letter(c) || is_digit(c); })
             ? code
             : "";
}

void http_store::fail_for(const http_response& response) const {
  const std::string code = code_of(response);
  const std::string said = fmt::format("({}{})", response.status, code.empty() ? "" : " " + code);
  const std::string_view holder = address()->kind == store_kind::azure ? "container" : "bucket";
  if (lacks_container(code)) fail(errc::store_refused, "There is no such {} {}.", holder, said);
  if (code == "RequestTimeTooSkewed")
    fail(errc::store_refused, "The store says that this machine's clock is wrong {}.", said);
  if (address()->credential.how == sign_in::none && is_one_of(response.status, 401L, 403L, 404L, 409L)) {
    fail(errc::store_refused, "The store shows no such thing to the public {}, and no credential was given.",
         said);
  }
  if (is_one_of(response.status, 401L, 403L)) {
    fail(errc::store_refused,
         "The store refused the credential {}. Check its secret, its expiry and its rights.", said);
  }
  if (response.status / 100 == 3)
    fail(errc::store_refused, "The store sent a redirect {}, and sixty follows none.", said);
  if (response.was_repeated && response.status >= 429)
    fail(errc::store_failed, "The store kept failing {}. Try again later.", said);
  fail(errc::store_refused, "The store refused the request {}.", said);
}

http_response http_store::send(const http_request& request) {
  const auto make = [&] {
    http_request next = request;
    sign(next);
    return next;
  };
  return exchange(make, limits_, [this](const http_response& response) { return is_passing(response); });
}

http_response http_store::send_checked(const http_request& request, std::initializer_list<long> expected) {
  http_response response = send(request);
  const bool is_expected =
      std::ranges::count(expected, response.status) > 0 && !lacks_container(code_of(response));
  if (!response.is_success() && !is_expected) fail_for(response);
  return response;
}

void http_store::about_key(const std::string& key, const std::function<void()>& work) const {
  if (const auto fault = attempt(work))
    fail(fault->number, "{}: {}", printable(name_of(key)), fault->message);
}

http_response http_store::ask(const std::string& key, const http_request& request,
                              std::initializer_list<long> expected) {
  http_response response;
  about_key(key, [&] { response = send_checked(request, expected); });
  return response;
}

pugi::xml_document http_store::ask_for(const char* element, const std::string& key,
                                       const http_request& request) {
  constexpr int most_tries = 4;
  pugi::xml_document answer;
  // S3 can fail after it has sent its status.
  for (int tries = 1;; ++tries) {
    const http_response response = ask(key, request);
    constexpr unsigned keeping_blanks = pugi::parse_default | pugi::parse_ws_pcdata_single;
    if (answer.load_buffer(response.body.data(), response.body.size(), keeping_blanks) &&
        !answer.child(element).empty())
      return answer;
    if (tries < most_tries) continue;
    fail(errc::store_failed, "{}: The answer is not a store's {}. {}", printable(name_of(key)), element,
         code_of(response));
  }
}

std::optional<stored_object> http_store::find(const std::string& key) {
  const http_response response = ask(key, about("HEAD", whole(key)), {404});
  if (!response.is_success()) return std::nullopt;
  return stored_object{key, std::strtoull(response.header("content-length").c_str(), nullptr, 10),
                       without_quotes(response.header("etag"))};
}

os::readable_ptr http_store::open(const stored_object& object) {
  return std::make_shared<remote_object>(std::static_pointer_cast<http_store>(shared_from_this()), object);
}

void http_store::read(const stored_object& object, std::uint64_t offset, std::span<char> to) {
  http_request request = about("GET", whole(object.key));
  request.headers = {{"range", fmt::format("bytes={}-{}", offset, offset + to.size() - 1)}};
  const bool has_version = !object.version.empty();
  if (has_version) request.headers["if-match"] = '"' + object.version + '"';
  request.into = to;
  const http_response response = send_checked(request, {404, 412, 416});
  if (!response.is_success() || (has_version && without_quotes(response.header("etag")) != object.version)) {
    fail(errc::bad_file, "It {} while it was being read. Try again once it is complete.",
         response.status == 404 ? "was deleted" : "changed");
  }
  if (to.size() < object.size &&
      !response.header("content-range").starts_with(fmt::format("bytes {}-", offset))) {
    fail(errc::store_failed, "The store sent other bytes than it was asked for.");
  }
}

std::optional<std::string> http_store::get(const std::string& key) {
  http_response response = ask(key, about("GET", whole(key)), {404});
  return response.is_success() ? std::optional(std::move(response.body)) : std::nullopt;
}

void http_store::put(const std::string& key, std::string_view bytes) {
  http_request request = about("PUT", whole(key));
  request.body = bytes;
  ask(key, request);
}

bool http_store::put_if_absent(const std::string& key, std::string_view bytes) {
  http_request request = about("PUT", whole(key));
  request.body = bytes;
  request.headers["if-none-match"] = "*";
  const http_response response = ask(key, request, {409, 412});
  if (response.status == 409 && code_of(response) != "BlobAlreadyExists")
    about_key(key, [&] { fail_for(response); });
  return response.is_success() || (response.was_repeated && get(key) == bytes);
}

void http_store::remove(const std::string& key) { ask(key, about("DELETE", whole(key)), {404}); }

std::unique_ptr<object_writer> http_store::write(const std::string& key, const std::string& /*drafts*/) {
  return std::make_unique<part_writer>(std::static_pointer_cast<http_store>(shared_from_this()), key);
}

}  // namespace sixty::storage
