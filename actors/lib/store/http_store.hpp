#pragma once

#include <pugixml.hpp>

#include "actors/lib/store/http.hpp"

namespace sixty::storage {

/// What Azure Blob and S3 have in common. They differ in how a request is signed, in listings, and in uploads
/// in parts.
class http_store : public object_store {
 public:
  http_store(store_ptr address, cancellation cancelled);

  std::optional<stored_object> find(const std::string& key) override;
  os::readable_ptr open(const stored_object& object) override;
  std::optional<std::string> get(const std::string& key) override;
  void put(const std::string& key, std::string_view bytes) override;
  bool put_if_absent(const std::string& key, std::string_view bytes) override;
  void remove(const std::string& key) override;
  std::unique_ptr<object_writer> write(const std::string& key, const std::string& drafts) override;
  std::string make_drafts(const std::string& start) override { return start; }

  void read(const stored_object& object, std::uint64_t offset, std::span<char> to);

  // For an upload in parts, which count from 1.
  virtual std::string begin_upload(const std::string& key) = 0;
  virtual std::string put_part(const finished_upload& upload, std::size_t number, std::string_view bytes) = 0;

 protected:
  /// A request's `path` is the whole key, with a slash before it, or is empty for the container.
  static http_request about(std::string method, const std::string& whole_key);
  /// Gives the request its real origin and path, and its credential.
  virtual void sign(http_request& request) = 0;
  /// Whether a failure that has none of the usual statuses may be gone at the next try.
  virtual bool is_passing(const http_response& /*response*/) { return false; }

  /// Any response. Its errors leave the URL to the caller.
  http_response send(const http_request& request);
  /// Names the URL, and throws unless it is a success or has a status that is `expected`.
  http_response ask(const std::string& key, const http_request& request,
                    std::initializer_list<long> expected = {});
  /// The same, for an answer in XML whose outermost element has that name.
  pugi::xml_document ask_for(const char* element, const std::string& key, const http_request& request);

  std::string whole(const std::string& key) const { return address()->prefix + key; }
  const http_limits& limits() const { return limits_; }
  /// As the service names the failure.
  static std::string code_of(const http_response& response);
  static std::string without_quotes(std::string_view tag);
  /// The origin of an endpoint, and the path that follows that.
  static std::pair<std::string, std::string> parts_of(const std::string& endpoint);

 private:
  http_response send_checked(const http_request& request, std::initializer_list<long> expected);
  [[noreturn]] void fail_for(const http_response& response) const;
  void about_key(const std::string& key, const std::function<void()>& work) const;

  http_limits limits_;
};

std::shared_ptr<object_store> open_azure_store(store_ptr address, cancellation cancelled);
std::shared_ptr<object_store> open_s3_store(store_ptr address, cancellation cancelled);

std::string hmac_sha256(std::string_view key, std::string_view text);

}  // namespace sixty::storage
