#include "runtime/topology/client_listeners.hpp"

#include "actors/lib/os/log.hpp"

namespace sixty {

client_listeners::client_listeners(const process_layout& layout, socket_context& context, address_book& book,
                                   const key_pair& server_keys, std::function<std::string()> standby)
    : layout_(layout), gateway_(context, book) {
  if (!layout.options.is_embedded) {
    open_client_port(server_keys);
    open_tds(book);
    open_console(context, std::move(standby));
  }
  gateway_.listen(layout.local_prefix() + std::string(client_socket_name), nullptr);
}

void client_listeners::open_client_port(const key_pair& server_keys) {
  const host_port& wanted = layout_.plan().control;
  const std::uint16_t port =
      gateway_.listen(tcp_endpoint(wanted.host, layout_.own_port(wanted.port)), &server_keys);
  endpoints_.client = fmt::format("{}:{}", wanted.host, port);
  os::log(os::log_level::info, layout_.name, 0,
          fmt::format("Listening for clients on {}, with the data in {}.", endpoints_.client,
                      layout_.folder.root().string()));
}

std::pair<fs::path, fs::path> client_listeners::identity() const {
  const topology& plan = layout_.plan();
  const fs::path certificate =
      plan.certificate.empty() ? layout_.folder.root() / "tds.pem" : plan.certificate;
  if (plan.certificate.empty() && !fs::exists(certificate)) tds::tls_identity::generate(certificate);
  return {certificate, plan.key.empty() ? certificate : plan.key};
}

void client_listeners::open_console(socket_context& context, std::function<std::string()> standby) {
  const topology& plan = layout_.plan();
  const auto [certificate, key] = identity();
  console_ = std::make_unique<web_console>(
      context, warehouse_route{layout_.local_prefix()},
      console_settings{plan.console.host, layout_.own_port(plan.console.port),
                       !plan.origins.contains("console.port"), layout_.folder.console_token(),
                       layout_.folder.metrics_token(), certificate, key,
                       layout_.folder.root() / "run/console", std::move(standby)});
  endpoints_.console = console_->link();
}

void client_listeners::open_tds(address_book& book) {
  const topology& plan = layout_.plan();
  const auto [certificate, key] = identity();
  tds_ = std::make_unique<tds::listener>(
      tds::listener_settings{plan.tds.host, layout_.own_port(plan.tds.port),
                             !plan.origins.contains("tds.port"), certificate, key},
      book);
  endpoints_.tds = fmt::format("{}:{}", plan.tds.host, tds_->port());
  os::log(os::log_level::info, layout_.name, 0,
          fmt::format("Listening for SQL Server's clients on {}.", endpoints_.tds));
}

void client_listeners::start() {
  gateway_.start();
  if (console_) console_->start();
  if (tds_) tds_->start();
}

void client_listeners::stop() {
  console_.reset();  // It is a client of the gateway.
  if (tds_) tds_->stop();
  gateway_.stop();
}

void client_listeners::deliver(envelope mail) {
  if (tds_ && tds::listener::has_client(mail.to.number)) {
    tds_->deliver(std::move(mail));
  } else {
    gateway_.deliver(std::move(mail));
  }
}

}  // namespace sixty
