#include "runtime/console/console.hpp"

#include <arpa/inet.h>
#include <httplib.h>

#include <atomic>
#include <charconv>
#include <thread>

#include "actors/lib/os/secrets.hpp"
#include "actors/lib/values/calendar.hpp"
#include "messages/base/words.hpp"
#include "runtime/client/collected_results.hpp"
#include "runtime/client/json.hpp"
#include "runtime/console/answer_json.hpp"
#include "runtime/console/editor_runs.hpp"
#include "runtime/console/page.hpp"
#include "runtime/console/prometheus.hpp"
#include "runtime/console/sign_ins.hpp"

namespace sixty {
namespace {

constexpr std::size_t most_rows = 10'000;
constexpr std::size_t most_result_bytes = 64 * mebibyte;
constexpr std::size_t largest_script = 4 * mebibyte;
constexpr std::size_t most_runs = 16;
/// More than the runs can hold, so that Stop is always heard.
constexpr std::size_t threads = most_runs + 8;
constexpr const char* json_type = "application/json; charset=utf-8";
constexpr const char* text_type = "text/plain; charset=utf-8";

/// Through a provider, since the library would otherwise compress it, slowly.
void answer(httplib::Response& response, int status, const char* type, std::string body) {
  response.status = status;
  const std::size_t size = body.size();
  response.set_content_provider(
      size, type, [body = std::move(body)](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return offset <= body.size() && length <= body.size() - offset &&
               sink.write(body.data() + offset, length);
      });
}

/// Anyone can point a name of their own at this machine, but not an address.
bool is_own_host(const std::string& header, const std::string& configured) {
  const bool is_bracketed = header.starts_with('[');
  const std::string host =
      is_bracketed ? header.substr(1, header.find(']') - 1) : header.substr(0, header.find(':'));
  in6_addr address{};
  std::array<char, 256> machine{};
  ::gethostname(machine.data(), machine.size() - 1);
  return ::inet_pton(is_bracketed ? AF_INET6 : AF_INET, host.c_str(), &address) == 1 ||
         same_word(host, "localhost") || same_word(host, configured) || same_word(host, machine.data());
}

/// The page is told why, since the library gives its own refusals no text.
void explain_refusal(const httplib::Request& /*request*/, httplib::Response& response) {
  if (response.status != 413) return;
  answer(response, 413, text_type,
         fmt::format("The console takes up to {} of text. Run more than that with `sixty sql FILE`.\n",
                     readable_size(largest_script)));
}

run_outcome outcome_of(const std::function<run_outcome()>& work) {
  run_outcome outcome{.how = run_outcome::ending::failed};
  if (auto fault = attempt([&] { outcome = work(); })) outcome.fault = std::move(fault);
  return outcome;
}

std::uint32_t first_line_of(const httplib::Request& request) {
  const std::string text = request.get_param_value("line");
  std::uint32_t line = 1;
  std::from_chars(text.data(), text.data() + text.size(), line);
  return std::max(line, 1U);
}

}  // namespace

class web_console::server {
 public:
  server(socket_context& context, warehouse_route route, console_settings settings)
      : context_(context), route_(std::move(route)), settings_(std::move(settings)) {
    http_.new_task_queue = [] { return new httplib::ThreadPool(threads); };
    // The library's own options would let a second warehouse share the port.
    http_.set_socket_options([](socket_t descriptor) {
      const int yes = 1;
      ::setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    });
    http_.set_keep_alive_max_count(1)
        .set_keep_alive_timeout(1)
        .set_payload_max_length(largest_script)
        .set_tcp_nodelay(true);
    http_.set_default_headers({{"Cache-Control", "no-store"},
                               {"Referrer-Policy", "no-referrer"},
                               {"X-Content-Type-Options", "nosniff"}});
    http_.set_pre_routing_handler([this](const auto& request, auto& response) {
      return admits(request, response) ? httplib::Server::HandlerResponse::Unhandled
                                       : httplib::Server::HandlerResponse::Handled;
    });
    http_.set_error_handler(httplib::Server::Handler(explain_refusal));
    http_.set_exception_handler(
        [](const auto& /*request*/, auto& response, const std::exception_ptr& thrown) {
          const error fault = attempt([&] { std::rethrow_exception(thrown); }).value();
          answer(response,
                 fault.number == errc::login_failed                 ? 401
                 : fault.number == errc::database_permission_denied ? 403
                                                                    : 503,
                 text_type, fault.message + "\n");
        });
    add_routes();
    bind();
  }

  ~server() {
    is_stopping_ = true;
    // `stop` does nothing until the thread has begun to listen.
    while (listener_.joinable() && !http_.is_running()) std::this_thread::yield();
    http_.stop();
  }

  void start() {
    listener_ = std::jthread([this] { http_.listen_after_bind(); });
  }

  std::string link() const {
    const std::string host =
        settings_.host == "0.0.0.0" || settings_.host == "::" ? "localhost" : settings_.host;
    return fmt::format("http://{}:{}/?token={}",
                       host.find(':') == std::string::npos ? host : "[" + host + "]", settings_.port,
                       settings_.token);
  }

 private:
  void bind() {
    if (settings_.port != 0 && http_.bind_to_port(settings_.host, settings_.port)) return;
    const int port =
        settings_.port == 0 || settings_.takes_any_port_if_busy ? http_.bind_to_any_port(settings_.host) : -1;
    if (port < 0) {
      fail(
          errc::bad_config,
          "The console cannot listen on {}:{}. Set console.host and console.port, or start with --any-ports.",
          settings_.host, settings_.port);
    }
    settings_.port = port;
  }

  bool admits(const httplib::Request& request, httplib::Response& response) {
    // The check of the host is against other sites' pages, which cannot have the token.
    if (is_scraper(request)) return true;
    const std::string host = request.get_header_value("Host");
    if (!is_own_host(host, settings_.host) ||
        (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)) {
      answer(response, 403, text_type,
             "The console answers only its own page, by its own host name or an address, and scrapers that "
             "have the token in metrics.token.\n");
      return false;
    }
    if (request.path == "/" || request.path == "/api/sign-in" || login_of(request)) return true;
    answer(response, 401, text_type, "Sign in, or use the link that `sixty status` prints.\n");
    return false;
  }

  static std::string token_of(const httplib::Request& request) {
    return replace_all(request.get_header_value("Authorization"), "Bearer ", "");
  }

  bool is_scraper(const httplib::Request& request) const {
    return request.method == "GET" && request.path == "/metrics" &&
           os::same_secret(token_of(request), settings_.metrics_token);
  }

  std::optional<protocol::hello> login_of(const httplib::Request& request) {
    return os::same_secret(token_of(request), settings_.token) ? protocol::hello()
                                                               : sign_ins_.find(token_of(request));
  }

  connection connect(protocol::hello login, bool is_watcher, const std::string& database = {}) {
    login.database = database;
    login.application = "sixty console";
    login.watcher = is_watcher;
    return {context_, route_, std::move(login)};
  }

  void sign_in(const httplib::Request& request, httplib::Response& response) {
    const protocol::hello login{.user = request.get_param_value("user"),
                                .password = request.get_param_value("password")};
    const std::int64_t now = values::ticks_now();
    // The console's own connection would need neither.
    if (login.user->empty() || login.password->empty()) {
      return answer(response, 401, text_type, "Give a login and its password.\n");
    }
    if (const auto fault = attempt([&] { connect(login, true); })) {
      return answer(response, 401, text_type, fault->message + "\n");
    }
    answer(response, 200, json_type, to_json(sign_ins_.add(*login.user, now)));
  }

  void add_routes() {
    http_.Post("/api/sign-in", [this](const auto& request, auto& response) { sign_in(request, response); });
    http_.Post("/api/sign-out", [this](const auto& request, auto& response) {
      sign_ins_.remove(token_of(request));
      answer(response, 200, json_type, "null");
    });
    // The page holds no data, and without the token it asks for a login.
    http_.Get("/", [this](const auto& request, auto& response) {
      const std::string nonce = os::random_token(24);
      response.set_header(
          "Content-Security-Policy",
          fmt::format("default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src "
                      "'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
                      nonce));
      answer(response, os::same_secret(request.get_param_value("token"), settings_.token) ? 200 : 401,
             "text/html; charset=utf-8", console_page(nonce));
    });
    http_.Get("/api/live", [this](const auto& request, auto& response) {
      connection session = connect(login_of(request).value(), true);
      metrics_report metrics;
      const auto refused = attempt([&] { metrics = session.ask<metrics_report>(protocol::metrics()); });
      if (refused && refused->number != errc::database_permission_denied) throw failure(*refused);
      auto status = session.ask<status_report>(protocol::status());
      // The token would outlast a sign-in as sa.
      status.endpoints.console = without_token(status.endpoints.console);
      answer(response, 200, json_type,
             fmt::format(R"({{"status":{},"metrics":{}}})", report_to_json(status), report_to_json(metrics)));
    });
    http_.Get("/metrics", [this](const auto& request, auto& response) {
      connection session = connect(is_scraper(request) ? protocol::hello() : login_of(request).value(), true);
      answer(response, 200, "text/plain; version=0.0.4; charset=utf-8", prometheus_text(session));
    });
    http_.Post("/api/watch", [this](const auto& request, auto& response) { watch(request, response); });
    http_.Post("/api/sql", [this](const auto& request, auto& response) { start_run(request, response); });
    http_.Post("/api/stop", [this](const auto& request, auto& response) {
      runs_.stop(run_named_by(request));
      answer(response, 200, json_type, "null");
    });
    http_.Get("/api/run", [this](const auto& request, auto& response) { recall_run(request, response); });
  }

  /// Answers with what `work` collects. That is given a test of whether the page or the console has gone.
  void answer_with_results(httplib::Response& response,
                           std::function<run_outcome(collected_results&, const std::function<bool()>&)> work,
                           httplib::ContentProviderResourceReleaser when_over = nullptr) {
    const auto provide = [this, work = std::move(work)](std::size_t /*offset*/, httplib::DataSink& sink) {
      collected_results collected(most_rows, most_result_bytes);
      // Only a write shows that the page has gone.
      const auto is_unwanted = [&, next = std::chrono::steady_clock::time_point()]() mutable {
        if (std::chrono::steady_clock::now() < next) return false;
        next = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
        return is_stopping_ || !sink.write(" ", 1);
      };
      const run_outcome outcome = work(collected, is_unwanted);
      const std::string body = answer_to_json(collected, outcome);
      sink.write(body.data(), body.size());
      sink.done();
      return true;
    };
    response.set_chunked_content_provider(json_type, provide, std::move(when_over));
  }

  void watch(const httplib::Request& request, httplib::Response& response) {
    answer_with_results(response,
                        [this, login = login_of(request).value(), batch = request.body,
                         database = request.get_param_value("database")](auto& results, auto& is_unwanted) {
                          return outcome_of([&] {
                            auto fault = connect(login, true, database).run(batch, results, is_unwanted);
                            if (fault) throw failure(std::move(*fault));
                            return run_outcome{.how = run_outcome::ending::finished};
                          });
                        });
  }

  static editor_runs::name run_named_by(const httplib::Request& request) {
    return {token_of(request),
            request.has_param("run") ? request.get_param_value("run") : os::random_token(16)};
  }

  void start_run(const httplib::Request& request, httplib::Response& response) {
    // The library's limit does not hold for a body that comes in chunks.
    if (request.body.size() > largest_script) {
      response.status = 413;
      return;
    }
    const protocol::hello login = login_of(request).value();
    const editor_runs::name name = run_named_by(request);
    const editor_runs::start start = runs_.begin(name);
    if (start == editor_runs::start::repeated) {
      return answer(response, 409, text_type, "This run has been started or stopped already.\n");
    }
    if (start == editor_runs::start::too_many) {
      return answer(response, 429, text_type,
                    fmt::format("The console has {} runs going. Wait for one to end, or use `sixty sql`.\n",
                                most_runs));
    }
    const auto outcome = std::make_shared<run_outcome>();
    const auto work = [this, login, name, outcome, script = request.body, line = first_line_of(request),
                       database = request.get_param_value("database")](auto& results, auto& is_unwanted) {
      *outcome = outcome_of([&] {
        connection session = connect(login, false, database);
        return run_script(session, script, line, results,
                          [&] { return runs_.is_stopped(name) || is_unwanted(); });
      });
      return *outcome;
    };
    // The work is never called if the page has gone by then.
    answer_with_results(response, work,
                        [this, name, outcome](bool /*was_sent*/) { runs_.end(name, *outcome); });
  }

  void recall_run(const httplib::Request& request, httplib::Response& response) {
    connect(login_of(request).value(), true);  // Throws if the login has changed since it signed in.
    const auto run = runs_.find(run_named_by(request));
    answer(response, 200, json_type,
           fmt::format(R"({{"is_known":{},"outcome":{}}})", run.has_value(),
                       run && run->outcome ? outcome_to_json(*run->outcome) : "null"));
  }

  socket_context& context_;
  warehouse_route route_;
  console_settings settings_;
  sign_ins sign_ins_;
  editor_runs runs_{most_runs};
  httplib::Server http_;
  std::atomic<bool> is_stopping_ = false;
  std::jthread listener_;
};

web_console::web_console(socket_context& context, warehouse_route route, console_settings settings)
    : server_(std::make_unique<server>(context, std::move(route), std::move(settings))) {}
web_console::~web_console() = default;
void web_console::start() { server_->start(); }
std::string web_console::link() const { return server_->link(); }

}  // namespace sixty
