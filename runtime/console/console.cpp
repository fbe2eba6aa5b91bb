#include "runtime/console/console.hpp"

#include <arpa/inet.h>

#include <thread>

#include "actors/lib/os/machine_name.hpp"
#include "actors/lib/os/repeating_task.hpp"
#include "actors/lib/os/secrets.hpp"
#include "messages/base/words.hpp"
#include "runtime/client/diagnosis.hpp"
#include "runtime/client/json.hpp"
#include "runtime/console/editor_routes.hpp"
#include "runtime/console/json_array.hpp"
#include "runtime/console/page.hpp"
#include "runtime/console/prometheus.hpp"
#include "runtime/console/request_threads.hpp"
#include "runtime/console/upload_routes.hpp"

namespace sixty {
namespace {

bool is_address(const std::string& host, int family) {
  in6_addr address{};
  return ::inet_pton(family, host.c_str(), &address) == 1;
}

bool is_loopback(const std::string& host) {
  return same_word(host, "localhost") || host == "::1" ||
         (host.starts_with("127.") && is_address(host, AF_INET));
}

/// Anyone can point a name of their own at this machine, but not an address.
bool is_own_host(const std::string& header, const std::string& configured) {
  const bool is_bracketed = header.starts_with('[');
  const std::string host =
      is_bracketed ? header.substr(1, header.find(']') - 1) : header.substr(0, header.find(':'));
  return is_address(host, is_bracketed ? AF_INET6 : AF_INET) || same_word(host, "localhost") ||
         same_word(host, configured) || same_word(host, os::machine_name());
}

/// The library's limit holds only for a body that is as long as its header says.
bool has_known_size(const http::request& asked) {
  return !asked.has_header("Transfer-Encoding") && !asked.has_header("Content-Encoding") &&
         (asked.method == "GET" || asked.method == "HEAD" || asked.has_header("Content-Length"));
}

/// The page is told why, since the library gives its own refusals no text.
void explain_refusal(const http::request& /*asked*/, http::response& to) {
  if (to.status != 413 || to.has_header("Content-Type")) return;
  http::answer(to, 413, http::text_type,
               fmt::format("The console takes up to {} of text. Run more than that with `sixty sql FILE`.",
                           readable_size(http::largest_body)));
}

void answer_failure(const http::request& /*asked*/, http::response& to, const std::exception_ptr& thrown) {
  const auto fault = attempt([&] {
    try {
      std::rethrow_exception(thrown);
    } catch (const http::refusal& refused) {
      http::answer(to, refused.status, http::text_type, refused.what() + std::string("\n"));
    }
  });
  if (!fault) return;
  http::answer(to,
               fault->number == errc::login_failed                 ? 401
               : fault->number == errc::database_permission_denied ? 403
                                                                   : 503,
               http::text_type, fault->message + "\n");
}

std::unique_ptr<httplib::Server> make_server(const console_settings& settings) {
  if (is_loopback(settings.host)) return std::make_unique<httplib::Server>();
  auto server = std::make_unique<httplib::SSLServer>(settings.certificate.c_str(), settings.key.c_str());
  if (!server->is_valid())
    fail(errc::bad_config, "The console cannot use the certificate {}.", settings.certificate.string());
  return server;
}

std::string json_of(const finding& found) {
  return fmt::format(R"({{"is_alarm":{},"seen":{},"cause":{},"remedy":{}}})", found.is_alarm,
                     to_json(found.seen), to_json(found.cause), to_json(found.remedy));
}

}  // namespace

class web_console::server {
 public:
  server(socket_context& context, warehouse_route route, console_settings settings)
      : settings_(std::move(settings)), logins_(context, std::move(route), settings_.token) {
    fs::remove_all(settings_.scratch);
    os::make_private_folder(settings_.scratch);
    http_->new_task_queue = [] { return new request_threads; };
    // The library's own options would let a second warehouse share the port.
    http_->set_socket_options([](socket_t descriptor) {
      const int yes = 1;
      ::setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    http_->set_keep_alive_max_count(1)
        .set_keep_alive_timeout(1)
        .set_payload_max_length(http::largest_body)
        .set_tcp_nodelay(true);
    http_->set_default_headers({{"Cache-Control", "no-store"},
                                {"Referrer-Policy", "no-referrer"},
                                {"X-Content-Type-Options", "nosniff"}});
    http_->set_pre_routing_handler([this](const auto& asked, auto& /*to*/) {
      admit(asked);
      return httplib::Server::HandlerResponse::Unhandled;
    });
    http_->set_error_handler(httplib::Server::Handler(explain_refusal));
    http_->set_exception_handler(answer_failure);
    add_routes();
    bind();
  }

  ~server() {
    is_stopping_ = true;
    uploads_.cancel_all();
    // `stop` does nothing until the thread has begun to listen.
    while (listener_.joinable() && !http_->is_running()) std::this_thread::yield();
    http_->stop();
  }

  void start() {
    listener_ = std::jthread([this] { http_->listen_after_bind(); });
  }

  std::string link() const {
    const std::string host =
        settings_.host == "0.0.0.0" || settings_.host == "::" ? "localhost" : settings_.host;
    return fmt::format("{}{}:{}/?token={}", scheme_,
                       host.find(':') == std::string::npos ? host : "[" + host + "]", settings_.port,
                       settings_.token);
  }

 private:
  void bind() {
    if (settings_.port != 0 && http_->bind_to_port(settings_.host, settings_.port)) return;
    const int port = settings_.port == 0 || settings_.takes_any_port_if_busy
                         ? http_->bind_to_any_port(settings_.host)
                         : -1;
    if (port < 0) {
      fail(
          errc::bad_config,
          "The console cannot listen on {}:{}. Set console.host and console.port, or start with --any-ports.",
          settings_.host, settings_.port);
    }
    settings_.port = port;
  }

  void admit(const http::request& asked) {
    if (!has_known_size(asked))
      throw http::refusal(411, "The console takes only a plain body with a Content-Length.");
    // The check of the host is against other sites' pages, which cannot have the token.
    if (is_scraper(asked)) return;
    const std::string host = asked.get_header_value("Host");
    if (!is_own_host(host, settings_.host) ||
        (asked.has_header("Origin") && asked.get_header_value("Origin") != scheme_ + host)) {
      throw http::refusal(
          403,
          "The console answers only its own page, by its own host name or an address, and scrapers that "
          "have the token in metrics.token.");
    }
    if (asked.path != "/" && asked.path != "/api/sign-in" && asked.path != "/download")
      logins_.login_of(http::token_of(asked));
  }

  bool is_scraper(const http::request& asked) const {
    return asked.method == "GET" && asked.path == "/metrics" &&
           os::same_secret(http::token_of(asked), settings_.metrics_token);
  }

  void add_routes() {
    http_->Get("/", [this](const auto& asked, auto& to) { give_page(asked, to); });
    http_->Post("/api/sign-in", [this](const auto& asked, auto& to) {
      http::answer_json(
          to, to_json(logins_.add(asked.get_param_value("user"), asked.get_param_value("password"))));
    });
    http_->Post("/api/sign-out", [this](const auto& asked, auto& to) { sign_out(asked, to); });
    http_->Get("/api/live", [this](const auto& asked, auto& to) { give_reading(asked, to); });
    http_->Get("/metrics", [this](const auto& asked, auto& to) {
      const auto session = logins_.connect(is_scraper(asked) ? settings_.token : http::token_of(asked), true);
      http::answer(to, 200, "text/plain; version=0.0.4; charset=utf-8", prometheus_text(*session));
    });
    editor_.add_to(*http_);
    uploads_.add_to(*http_);
  }

  /// The page holds no data, and without a token it asks for a login.
  void give_page(const http::request& asked, http::response& to) const {
    const std::string nonce = os::random_token(24);
    to.set_header(
        "Content-Security-Policy",
        fmt::format("default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src "
                    "'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
                    nonce));
    http::answer(to, logins_.is_administrators(asked.get_param_value("token")) ? 200 : 401,
                 "text/html; charset=utf-8", console_page(nonce));
  }

  void sign_out(const http::request& asked, http::response& to) {
    const std::string token = http::token_of(asked);
    if (!logins_.is_administrators(token)) {
      logins_.remove(token);
      editor_.sessions.end({token, ""});
      uploads_.end_all_of(token);
    } else if (const std::string session = asked.get_param_value("session"); !session.empty()) {
      // Other tabs have the same link.
      editor_.sessions.end({token, session});
    }
    http::answer_json(to);
  }

  void give_reading(const http::request& asked, http::response& to) {
    const std::string token = http::token_of(asked);
    const auto session = logins_.connect(token, true);
    metrics_report metrics;
    const auto refused = attempt([&] { metrics = session->ask<metrics_report>(protocol::metrics()); });
    if (refused && refused->number != errc::database_permission_denied) throw failure(*refused);
    auto status = session->ask<status_report>(protocol::status());
    // The token would outlast a sign-in as sa.
    status.endpoints.console = without_token(status.endpoints.console);
    const auto jobs = session->ask<jobs_report>(protocol::jobs());
    const std::scoped_lock lock(diagnosis_mutex_);
    const std::string findings =
        json_array(diagnosis_.read(status, metrics, jobs, std::chrono::steady_clock::now()), json_of);
    http::answer_json(to, fmt::format(R"({{"login":{},"standby":{},"findings":{},"status":{},"metrics":{}}})",
                                      to_json(logins_.login_of(token)), to_json(settings_.standby()),
                                      findings, report_to_json(status), report_to_json(metrics)));
  }

  console_settings settings_;
  const std::string scheme_ = is_loopback(settings_.host) ? "http://" : "https://";
  std::atomic<bool> is_stopping_ = false;
  sign_ins logins_;
  editor_routes editor_{logins_, settings_.scratch, is_stopping_};
  upload_routes uploads_{logins_, settings_.scratch, is_stopping_};
  std::mutex diagnosis_mutex_;
  diagnosis diagnosis_;
  os::repeating_task sweeping_{std::chrono::seconds(1), [this] {
                                 editor_.sessions.end_unheard();
                                 uploads_.end_unused();
                               }};
  std::unique_ptr<httplib::Server> http_ = make_server(settings_);
  std::jthread listener_;
};

web_console::web_console(socket_context& context, warehouse_route route, console_settings settings)
    : server_(std::make_unique<server>(context, std::move(route), std::move(settings))) {}

web_console::~web_console() = default;
void web_console::start() { server_->start(); }
std::string web_console::link() const { return server_->link(); }

}  // namespace sixty
