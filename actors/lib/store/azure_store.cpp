// Azure Blob Storage. Data Lake's files are reached through it too.
#include <fmt/chrono.h>

#include <utility>
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/store/access_tokens.hpp"
#include "actors/lib/store/http_store.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::storage {
namespace {

/// The first in which a listing encodes the names that XML cannot hold.
constexpr std::string_view service_version = "2021-02-12";

std::string text_to_sign(const http_request& request, const std::string& account) {
  const auto header = [&](const char* name) {
    return request.headers.contains(name) ? request.headers.at(name) : "";
  };
  // The blank lines are for standard headers that are never sent.
  std::string text = fmt::format("{}\n\n\n{}\n\n\n\n\n{}\n{}\n\n{}\n", request.method,
                                 request.body.empty() ? "" : std::to_string(request.body.size()),
                                 header("if-match"), header("if-none-match"), header("range"));
  for (const auto& [name, given] : request.headers) {
    if (name.starts_with("x-ms-")) text += fmt::format("{}:{}\n", name, given);
  }
  text += fmt::format("/{}{}", account, request.path);
  for (const auto& [name, given] : request.query) text += fmt::format("\n{}:{}", name, given);
  return text;
}

class azure_store : public http_store {
 public:
  using http_store::http_store;

  // Uploads of one key share its uncommitted blocks, so each gives them names of its own.
  std::string begin_upload(const std::string& /*key*/) override { return os::random_token(12); }

  std::string put_part(const finished_upload& upload, std::size_t number, std::string_view bytes) override {
    if (bytes.empty()) return "";  // A block cannot be, but a list of them can.
    const std::string block = os::to_base64(fmt::format("{}{:06}", upload.id, number));
    http_request request = about("PUT", whole(upload.key));
    request.query = {{"comp", "block"}, {"blockid", block}};
    request.body = bytes;
    ask(upload.key, request);
    return block;
  }

  void publish(const finished_upload& upload) override {
    std::string blocks = R"(<?xml version="1.0" encoding="utf-8"?><BlockList>)";
    for (const auto& each : upload.parts)
      blocks += each.empty() ? "" : fmt::format("<Latest>{}</Latest>", each);
    http_request request = about("PUT", whole(upload.key));
    request.query = {{"comp", "blocklist"}};
    request.body = blocks += "</BlockList>";
    ask(upload.key, request);
  }

  // No listing shows uncommitted blocks, and the service drops them after a week. It has no call that does.
  void abandon(const finished_upload& /*upload*/) override {}
  void discard_drafts(const std::string& /*drafts*/) override {}

 private:
  void sign(http_request& request) override {
    const store_credential& credential = address()->credential;
    const auto [origin, account_path] = parts_of(address()->endpoint);
    request.origin = origin;
    request.path =
        fmt::format("{}/{}{}", account_path, percent_encoded(address()->container, "$"), request.path);
    request.headers["x-ms-version"] = service_version;
    request.headers["x-ms-date"] =
        fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(std::time(nullptr)));
    if (request.method == "PUT" && request.query.empty()) request.headers["x-ms-blob-type"] = "BlockBlob";
    if (credential.how == sign_in::signature) {
      request.more_query = percent_encoded(credential.secret, "&=%:,/");
    } else if (credential.how == sign_in::account_key) {
      const auto key = os::from_base64(credential.secret);
      if (!key) fail(errc::store_refused, "The credential's secret is no account key, which is in Base64.");
      request.headers["authorization"] =
          fmt::format("SharedKey {}:{}", address()->realm,
                      os::to_base64(hmac_sha256(*key, text_to_sign(request, address()->realm))));
    } else if (credential.how != sign_in::none) {
      request.headers["authorization"] = "Bearer " + access_token(credential, limits());
    }
  }

  std::vector<stored_object> list_unsorted(const std::string& start, std::size_t enough) override {
    http_request request{.query = {{"restype", "container"}, {"comp", "list"}}};
    if (!whole(start).empty()) request.query["prefix"] = whole(start);
    if (enough < 5000) request.query["maxresults"] = std::to_string(enough);
    std::vector<stored_object> found;
    while (found.size() < enough) {
      const pugi::xml_document page = ask_for("EnumerationResults", start, request);
      for (const pugi::xml_node blob : page.document_element().child("Blobs").children("Blob")) {
        const pugi::xml_node name = blob.child("Name");
        const pugi::xml_node facts = blob.child("Properties");
        std::string key =
            name.attribute("Encoded").as_bool() ? percent_decoded(name.child_value()) : name.child_value();
        if (same_word(facts.child_value("ResourceType"), "directory")) key += '/';
        if (!key.starts_with(whole(start))) continue;
        found.push_back({key.substr(address()->prefix.size()),
                         facts.child("Content-Length").text().as_ullong(),
                         without_quotes(facts.child_value("Etag"))});
      }
      // A page can be short, or empty, before the end.
      const std::string marker = page.document_element().child_value("NextMarker");
      if (marker.empty()) break;
      if (std::exchange(request.query["marker"], marker) == marker)
        fail(errc::store_failed, "{}: The store's listing goes round in a circle.", name_of(start));
    }
    return found;
  }
};

}  // namespace

std::shared_ptr<object_store> open_azure_store(store_ptr address, cancellation cancelled) {
  return std::make_shared<azure_store>(std::move(address), std::move(cancelled));
}

}  // namespace sixty::storage
