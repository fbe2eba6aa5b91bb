#include "runtime/client/connection.hpp"

#include <algorithm>

#include "actors/host/mailbox.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

constexpr std::chrono::milliseconds check_interval(100);

channel open_control(socket_context& context, const warehouse_route& route) {
  if (!route.local_prefix.empty()) {
    return {context, route.local_prefix + std::string(client_socket_name), "", "the warehouse"};
  }
  return {context, tcp_endpoint(route.host, route.port), route.server_key,
          fmt::format("the warehouse at {}:{}", route.host, route.port)};
}

void check_layouts(const result_rows& given) {
  if (!std::ranges::equal(given.types, given.rows.columns, {}, &sql_type::held_as, &column_view::held)) {
    fail(errc::bad_message, "The warehouse sent rows that are not of their types.");
  }
}

void pass_on_news(protocol::reply& reply, result_sink& results) {
  if (const auto* header = std::get_if<result_columns>(&reply)) results.begin_result(header->columns);
  if (auto* said = std::get_if<notice>(&reply)) results.add_message(std::move(said->text));
  if (const auto* effects = std::get_if<job_effects>(&reply)) results.add_effects(*effects);
  if (const auto* event = std::get_if<script_event>(&reply)) results.add_event(*event);
}

}  // namespace

connection::connection(socket_context& context, warehouse_route route, protocol::hello login)
    : context_(context), route_(std::move(route)), control_(open_control(context, route_)) {
  login.version = protocol::version;
  ask<welcome>(login);
}

void connection::send(const protocol::request& request) {
  const shared_bytes frame = protocol::pack(request);
  if (frame.view.size() > protocol::largest_request - kibibyte) {
    fail(errc::bad_message, "The batch is larger than the limit of {}. Split it with GO.",
         readable_size(protocol::largest_request));
  }
  control_.send({&frame, 1});
}

std::optional<protocol::reply> connection::poll() {
  auto frame = control_.receive();
  if (!frame) return std::nullopt;
  auto reply = protocol::unpack<protocol::reply>(std::move(*frame));
  if (const auto* refused = std::get_if<refusal>(&reply)) throw failure(refused->error);
  return reply;
}

std::optional<protocol::reply> connection::receive(std::chrono::milliseconds patience) {
  if (auto reply = poll()) return reply;
  wait_for_any(control_.sockets(), nullptr, patience);
  return poll();
}

protocol::reply connection::ask(const protocol::request& request,
                                std::optional<std::chrono::seconds> deadline,
                                bool (*is_answer)(const protocol::reply&)) {
  send(request);
  for (const auto asked = clock::now(); !deadline || clock::now() - asked < *deadline;) {
    if (auto reply = receive(std::chrono::seconds(1)); reply && is_answer(*reply)) return std::move(*reply);
  }
  fail(errc::not_connected, "The warehouse does not answer.");
}

std::optional<error> connection::run(std::string batch, result_sink& results,
                                     const std::function<bool()>& wants_cancel) {
  if (const auto line = results.script_line()) {
    send(protocol::script_sql{std::move(batch), *line, results.for_columns() != nullptr,
                              results.wants_plans_as_trees()});
  } else {
    send(protocol::sql{std::move(batch), results.wants_plans_as_trees(), results.for_columns() != nullptr});
  }
  job_id job = 0;
  for (bool cancelled = false;;) {
    if (!cancelled && wants_cancel && wants_cancel()) {
      send(protocol::cancel());
      cancelled = true;
    }
    std::optional<protocol::reply> reply;
    if (auto lost = attempt([&] { reply = receive(check_interval); })) {
      if (job != 0 && lost->number == errc::not_connected) {
        lost->message += fmt::format(" `sixty wait {}` says what became of the job.", job);
      }
      throw failure(*lost);
    }
    if (!reply) continue;
    if (const auto* started = std::get_if<job_started>(&*reply)) job = started->job;
    if (auto* done = std::get_if<job_done>(&*reply)) return std::move(done->error);
    pass_on_news(*reply, results);
    if (auto* values = std::get_if<protocol::row_values>(&*reply)) {
      results.add_rows(std::move(values->rows));
      send(more_rows());
    }
    if (const auto* rows = std::get_if<result_rows>(&*reply);
        rows != nullptr && results.for_columns() != nullptr) {
      check_layouts(*rows);
      send(more_rows());
      results.for_columns()->add_columns(*rows);
    }
  }
}

}  // namespace sixty
