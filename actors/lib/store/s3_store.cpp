// Amazon's S3, and the stores that speak its protocol.
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <openssl/sha.h>

#include <algorithm>
#include <mutex>

#include <utility>
#include "actors/lib/store/http_store.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::storage {
namespace {

std::string in_hex(std::string_view bytes) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  return fmt::format("{:02x}", fmt::join(first, first + bytes.size(), ""));
}

std::string sha256(std::string_view text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

/// Signature Version 4. The body is left to TLS, which spares hashing it.
void add_signature(http_request& request, const store_credential& key, const std::string& region) {
  constexpr std::string_view payload = "UNSIGNED-PAYLOAD";
  const std::string time = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(std::time(nullptr)));
  request.headers["host"] = request.origin.substr(request.origin.find("://") + 3);
  request.headers["x-amz-date"] = time;
  request.headers["x-amz-content-sha256"] = payload;
  if (!key.token.empty()) request.headers["x-amz-security-token"] = key.token;
  std::string headers;
  std::vector<std::string> names;
  for (const auto& [name, text] : request.headers) {
    headers += fmt::format("{}:{}\n", name, text);
    names.push_back(name);
  }
  const std::string canonical = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, request.path,
                                            encoded_query(request.query), headers, join(names, ";"), payload);
  const std::vector<std::string> scope{time.substr(0, 8), region, "s3", "aws4_request"};
  std::string signing_key = "AWS4" + key.secret;
  for (const auto& each : scope) signing_key = hmac_sha256(signing_key, each);
  const std::string text =
      fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, join(scope, "/"), in_hex(sha256(canonical)));
  request.headers["authorization"] =
      fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}", key.user,
                  join(scope, "/"), join(names, ";"), in_hex(hmac_sha256(signing_key, text)));
}

/// A URL need not name its bucket's region. The first answer does, and the process remembers that.
class known_regions {
 public:
  static std::string of(const store_address& bucket) {
    const std::scoped_lock lock(mutex);
    const auto found = regions.find({bucket.endpoint, bucket.container});
    return found != regions.end() ? found->second : bucket.realm.empty() ? "us-east-1" : bucket.realm;
  }

  /// It becomes a part of a host's name, so it has to be a plain word.
  static bool learn(const store_address& bucket, const std::string& region) {
    const auto is_plain = [](char c) { return is_ascii_letter(c) || is_digit(c) || c == '-'; };
    if (region.empty() || !std::ranges::all_of(region, is_plain)) return false;
    const std::scoped_lock lock(mutex);
    regions[{bucket.endpoint, bucket.container}] = region;
    return true;
  }

 private:
  static inline std::mutex mutex;
  static inline std::map<std::pair<std::string, std::string>, std::string> regions;
};

/// As a listing has it, where a plus stands for a blank.
std::string decoded_key(const pugi::xml_node& holder, bool is_encoded) {
  const std::string key = holder.child_value("Key");
  return is_encoded ? percent_decoded(replace_all(key, "+", " ")) : key;
}

class s3_store : public http_store {
 public:
  using http_store::http_store;

  std::string begin_upload(const std::string& key) override {
    http_request request = about("POST", whole(key));
    request.query = {{"uploads", ""}};
    return ask_for("InitiateMultipartUploadResult", key, request).document_element().child_value("UploadId");
  }

  std::string put_part(const finished_upload& upload, std::size_t number, std::string_view bytes) override {
    http_request request = about_upload("PUT", upload);
    request.query["partNumber"] = std::to_string(number);
    request.body = bytes;
    return without_quotes(ask(upload.key, request).header("etag"));
  }

  void publish(const finished_upload& upload) override {
    std::string parts = "<CompleteMultipartUpload>";
    for (std::size_t i = 0; i < upload.parts.size(); ++i) {
      parts +=
          fmt::format("<Part><PartNumber>{}</PartNumber><ETag>\"{}\"</ETag></Part>", i + 1, upload.parts[i]);
    }
    http_request request = about_upload("POST", upload);
    request.body = parts += "</CompleteMultipartUpload>";
    request.is_slow = true;
    // A try whose answer was lost may have used the upload up.
    const auto before = find(upload.key);
    const auto fault = attempt([&] { ask_for("CompleteMultipartUploadResult", upload.key, request); });
    if (!fault) return;
    const auto after =
        fault->message.find("NoSuchUpload") != std::string::npos ? find(upload.key) : std::nullopt;
    if (!after || (before && before->version == after->version)) throw failure(*fault);
  }

  void abandon(const finished_upload& upload) override {
    s3_store(address(), nullptr).ask(upload.key, about_upload("DELETE", upload), {404});
  }

  // Parts that are left are charged for.
  void discard_drafts(const std::string& drafts) override {
    http_request request{.query = {{"uploads", ""}, {"prefix", whole(drafts)}}};
    for (bool has_more = true; has_more;) {
      const pugi::xml_document page = ask_for("ListMultipartUploadsResult", drafts, request);
      const pugi::xml_node result = page.document_element();
      has_more = false;
      for (const pugi::xml_node each : result.children("Upload")) {
        const std::string key = decoded_key(each, false);
        if (!key.starts_with(whole(drafts))) continue;
        abandon({key.substr(address()->prefix.size()), each.child_value("UploadId")});
        has_more = result.child("IsTruncated").text().as_bool();
      }
    }
  }

 private:
  http_request about_upload(std::string method, const finished_upload& upload) const {
    http_request request = about(std::move(method), whole(upload.key));
    request.query = {{"uploadId", upload.id}};
    return request;
  }

  void sign(http_request& request) override {
    const store_address& bucket = *address();
    const std::string region = known_regions::of(bucket);
    const std::string host =
        fmt::format("s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "");
    // Amazon's certificate does not cover a name with more dots.
    if (bucket.endpoint.empty() &&
        bucket.container.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos) {
      request.origin = fmt::format("https://{}.{}", bucket.container, host);
      if (request.path.empty()) request.path = "/";
    } else {
      const auto [origin, path] = parts_of(bucket.endpoint.empty() ? "https://" + host : bucket.endpoint);
      request.origin = origin;
      request.path = fmt::format("{}/{}{}", path, percent_encoded(bucket.container), request.path);
    }
    if (bucket.credential.how == sign_in::s3_key) add_signature(request, bucket.credential, region);
  }

  bool is_passing(const http_response& response) override {
    if (response.is_success()) return false;
    const std::string code = code_of(response);
    // Other requests may have learnt the region since this one was signed.
    const bool is_elsewhere = response.status == 301 || response.status == 307 ||
                              code == "AuthorizationHeaderMalformed" ||
                              (response.status == 400 && code.empty());
    return (is_elsewhere && known_regions::learn(*address(), response.header("x-amz-bucket-region"))) ||
           code == "RequestTimeout" || code == "ConditionalRequestConflict";
  }

  std::vector<stored_object> list_unsorted(const std::string& start, std::size_t enough) override {
    http_request request{.query = {{"list-type", "2"}, {"encoding-type", "url"}, {"prefix", whole(start)}}};
    if (enough < 1000) request.query["max-keys"] = std::to_string(enough);
    std::vector<stored_object> found;
    while (found.size() < enough) {
      const pugi::xml_document page = ask_for("ListBucketResult", start, request);
      const pugi::xml_node result = page.document_element();
      for (const pugi::xml_node each : result.children("Contents")) {
        const std::string key = decoded_key(each, same_word(result.child_value("EncodingType"), "url"));
        if (!key.starts_with(whole(start))) continue;
        found.push_back({key.substr(address()->prefix.size()), each.child("Size").text().as_ullong(),
                         without_quotes(each.child_value("ETag"))});
      }
      // A page can be short, or empty, before the end.
      if (!result.child("IsTruncated").text().as_bool()) break;
      const std::string token = result.child_value("NextContinuationToken");
      if (std::exchange(request.query["continuation-token"], token) == token)
        fail(errc::store_failed, "{}: The store's listing goes round in a circle.", name_of(start));
    }
    return found;
  }
};

}  // namespace

std::shared_ptr<object_store> open_s3_store(store_ptr address, cancellation cancelled) {
  return std::make_shared<s3_store>(std::move(address), std::move(cancelled));
}

}  // namespace sixty::storage
