#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "actors/lib/text/load_files.hpp"
#include "runtime/console/http.hpp"
#include "runtime/console/sign_ins.hpp"

namespace sixty {

/// Takes a file from the page, piece by piece, and loads it as `sixty load` would.
class upload_routes {
 public:
  upload_routes(sign_ins& logins, fs::path scratch, const std::atomic<bool>& is_stopping)
      : logins_(logins), scratch_(std::move(scratch)), is_stopping_(is_stopping) {}

  void add_to(httplib::Server& server);
  /// Deletes the token's files.
  void end_all_of(const std::string& token);
  void end_unused();
  /// Ends all reading of the files.
  void cancel_all();

 private:
  struct upload;

  void begin(const http::request& asked, http::response& to);
  void add_piece(const http::request& asked, http::response& to);
  void infer_types(const http::request& asked, http::response& to);
  void load(const http::request& asked, http::response& to);
  void give_rejects(const http::request& asked, http::response& to);
  /// Throws unless it is the token's own.
  std::shared_ptr<upload> find(const http::request& asked);
  void end_if(const std::function<bool(const upload&)>& goes);

  sign_ins& logins_;
  fs::path scratch_;
  const std::atomic<bool>& is_stopping_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<upload>> uploads_;
};

}  // namespace sixty
