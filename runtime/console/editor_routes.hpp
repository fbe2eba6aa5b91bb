#pragma once

#include <atomic>

#include "runtime/console/editor_runs.hpp"
#include "runtime/console/editor_sessions.hpp"
#include "runtime/console/http.hpp"
#include "runtime/console/sign_ins.hpp"

namespace sixty {

/// Runs the page's SQL: the editor's scripts, and its own questions about the warehouse.
class editor_routes {
 public:
  editor_routes(sign_ins& logins, fs::path scratch, const std::atomic<bool>& is_stopping)
      : logins_(logins), scratch_(std::move(scratch)), is_stopping_(is_stopping) {}

  void add_to(httplib::Server& server);

  editor_sessions sessions;

 private:
  /// What a page asks to be run.
  struct wish {
    std::string token;
    std::string database;
    std::string script;
    std::uint32_t first_line = 1;
    bool wants_only_plans = false;
  };

  void watch(const http::request& asked, http::response& to);
  void start_run(const http::request& asked, http::response& to);
  void recall_run(const http::request& asked, http::response& to);
  void describe_session(const http::request& asked, http::response& to);
  void download(const http::request& asked, http::response& to);
  void enter_database(editor_sessions::loan& session, const wish& wanted);
  void run(editor_sessions::loan& session, const wish& wanted, transcript& written,
           const std::function<bool()>& wants_stop);
  /// Whether the page or the console has gone.
  std::function<bool()> is_unwanted(httplib::DataSink& sink) const;

  sign_ins& logins_;
  fs::path scratch_;
  const std::atomic<bool>& is_stopping_;
  editor_runs runs_;
};

}  // namespace sixty
