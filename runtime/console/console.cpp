#include "runtime/console/console.hpp"

#include <arpa/inet.h>
#include <httplib.h>

#include <atomic>
#include <thread>

#include "actors/common/secrets.hpp"
#include "messages/base/words.hpp"
#include "messages/values/calendar.hpp"
#include "runtime/client/collected_results.hpp"
#include "runtime/client/json.hpp"
#include "runtime/console/page.hpp"
#include "runtime/console/prometheus.hpp"
#include "runtime/console/sign_ins.hpp"

namespace sixty {
namespace {

constexpr std::size_t most_rows = 10'000;
constexpr std::size_t most_result_bytes = 64 * mebibyte;
constexpr std::size_t largest_batch = 4 * mebibyte;
constexpr std::size_t threads = 16;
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

template <class Item, class Write>
std::string json_array(const std::vector<Item>& items, Write write) {
  std::vector<std::string> written;
  written.reserve(items.size());
  for (const auto& each : items) written.push_back(write(each));
  return fmt::format("[{}]", join(written, ","));
}

/// JavaScript's numbers would round a large bigint.
std::string cell_to_json(const protocol::cell& cell) {
  const auto* integer = std::get_if<std::int64_t>(&cell);
  const bool is_large = integer != nullptr && (*integer >> 53) != 0 && (*integer >> 53) != -1;
  return is_large ? to_json(std::to_string(*integer)) : to_json(cell);
}

std::string results_to_json(const collected_results& collected, const std::optional<error>& fault) {
  const auto write_result = [](const collected_results::result& result) {
    return fmt::format(
        R"({{"columns":{},"rows":{},"row_count":{}}})",
        json_array(result.columns,
                   [](const result_column& column) {
                     return fmt::format(R"({{"name":{},"type":{}}})", to_json(column.name),
                                        to_json(column.type));
                   }),
        json_array(result.rows, [](const protocol::row& row) { return json_array(row, cell_to_json); }),
        result.row_count);
  };
  return fmt::format(
      R"({{"results":{},"messages":{},"is_cut":{},"error":{}}})", json_array(collected.results, write_result),
      json_array(collected.messages, to_json), collected.is_full(),
      fault ? to_json(fmt::format("Error {}: {}", static_cast<int>(fault->number), fault->message)) : "null");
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
        .set_payload_max_length(largest_batch)
        .set_tcp_nodelay(true);
    http_.set_default_headers({{"Cache-Control", "no-store"},
                               {"Referrer-Policy", "no-referrer"},
                               {"X-Content-Type-Options", "nosniff"}});
    http_.set_pre_routing_handler([this](const auto& request, auto& response) {
      return admits(request, response) ? httplib::Server::HandlerResponse::Unhandled
                                       : httplib::Server::HandlerResponse::Handled;
    });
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
    const std::string host = request.get_header_value("Host");
    if (!is_own_host(host, settings_.host) ||
        (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)) {
      answer(response, 403, text_type,
             "The console answers only its own page, by its own host name or an address.\n");
      return false;
    }
    if (request.path == "/" || request.path == "/api/sign-in" || login_of(request)) return true;
    answer(response, 401, text_type, "Sign in, or use the link that `sixty status` prints.\n");
    return false;
  }

  static std::string token_of(const httplib::Request& request) {
    return replace_all(request.get_header_value("Authorization"), "Bearer ", "");
  }

  std::optional<protocol::hello> login_of(const httplib::Request& request) {
    return same_secret(token_of(request), settings_.token) ? protocol::hello()
                                                           : sign_ins_.find(token_of(request));
  }

  connection connect(protocol::hello login, bool is_watcher, const std::string& database = {}) {
    std::tie(login.database, login.application, login.watcher) =
        std::tuple(database, "sixty console", is_watcher);
    return {context_, route_, std::move(login)};
  }

  void sign_in(const httplib::Request& request, httplib::Response& response) {
    const protocol::hello login{.user = request.get_param_value("user"),
                                .password = request.get_param_value("password")};
    const std::int64_t now = ticks_now();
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
      const std::string nonce = random_token(24);
      response.set_header(
          "Content-Security-Policy",
          fmt::format("default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src "
                      "'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
                      nonce));
      answer(response, same_secret(request.get_param_value("token"), settings_.token) ? 200 : 401,
             "text/html; charset=utf-8", console_page(nonce));
    });
    http_.Get("/api/live", [this](const auto& request, auto& response) {
      connection session = connect(login_of(request).value(), true);
      metrics_report metrics;
      const auto refused = attempt([&] { metrics = session.ask<metrics_report>(protocol::metrics()); });
      if (refused && refused->number != errc::database_permission_denied) throw failure(*refused);
      const std::string status = report_to_json(session.ask<status_report>(protocol::status()));
      answer(response, 200, json_type,
             fmt::format(R"({{"status":{},"metrics":{}}})", status, report_to_json(metrics)));
    });
    http_.Get("/metrics", [this](const auto& request, auto& response) {
      connection session = connect(login_of(request).value(), true);
      answer(response, 200, "text/plain; version=0.0.4; charset=utf-8", prometheus_text(session));
    });
    http_.Post("/api/(sql|watch)", [this](const httplib::Request& request, httplib::Response& response) {
      response.set_chunked_content_provider(json_type, [this, login = login_of(request).value(),
                                                        batch = request.body,
                                                        is_watcher = request.matches[1] == "watch",
                                                        database = request.get_param_value("database")](
                                                           std::size_t /*offset*/, httplib::DataSink& sink) {
        collected_results collected(most_rows, most_result_bytes);
        // A batch whose page has gone is cancelled, and only a write shows that it has.
        const auto is_unwanted = [&, next = std::chrono::steady_clock::time_point()]() mutable {
          if (std::chrono::steady_clock::now() < next) return false;
          next = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
          return is_stopping_ || !sink.write(" ", 1);
        };
        std::optional<error> fault;
        const auto lost =
            attempt([&] { fault = connect(login, is_watcher, database).run(batch, collected, is_unwanted); });
        const std::string body = results_to_json(collected, lost ? lost : fault);
        sink.write(body.data(), body.size());
        sink.done();
        return true;
      });
    });
  }

  socket_context& context_;
  warehouse_route route_;
  console_settings settings_;
  sign_ins sign_ins_;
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
