#include "runtime/client/door_feed.hpp"

namespace sixty {
namespace {

constexpr std::chrono::seconds door_deadline(15);
/// When a node dies, control's account of it is worth a short wait.
constexpr std::chrono::milliseconds explanation_patience(300);

channel open_door(socket_context& context, const warehouse_route& route, const load_door& door) {
  const node_id node = door.node;
  if (door.host.empty() && !route.local_prefix.empty()) {
    return {context, route.local_prefix + door.socket, "", fmt::format("compute node {}", node)};
  }
  const std::string& host = door.host.empty() ? route.host : door.host;
  return {context, tcp_endpoint(host, door.port), door.server_key,
          fmt::format("compute node {} at {}:{}", node, host, door.port)};
}

}  // namespace

door_feed::door_feed(socket_context& context, const warehouse_route& route, job_id job, load_request request,
                     os::thread_pool& pool)
    : job_(job),
      request_(std::move(request)),
      pool_(pool),
      host_(*this, [this](const error& bug) { post([this, bug] { finish({}, bug); }); }) {
  for (const auto& each : request_.grant.doors) {
    doors_.push_back(open_door(context, route, each));
    doors_.back().send(std::array{
        protocol::pack<protocol::door_request>(protocol::knock{request_.grant.ticket, each.node})});
  }
}

void door_feed::deliver(envelope mail) {
  post([this, mail = std::move(mail)] {
    to_door(mail.to.number, std::any_cast<const dms_interface::message&>(mail.body));
  });
}

void door_feed::post(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  waker_.wake();
}

void door_feed::wait(std::vector<socket*> others) {
  for (auto& each : doors_) {
    if (!door_fault_) std::ranges::copy(each.sockets(), std::back_inserter(others));
  }
  wait_for_any(others, &waker_, std::chrono::milliseconds(100));
}

void door_feed::pump() {
  if (!door_fault_) {
    if (const auto fault = attempt([&] { pump_doors(); })) door_fault_ = {*fault, clock::now()};
  } else if (clock::now() - door_fault_->second > explanation_patience) {
    finish({}, door_fault_->first);
  }
}

void door_feed::pump_doors() {
  for (auto& each : doors_) {
    while (auto frame = each.receive()) on(protocol::unpack<protocol::door_reply>(*frame));
  }
  if (doors_open_ < doors_.size() && clock::now() - started_ > door_deadline) {
    fail(errc::not_connected,
         "A compute node does not answer on its port for loads. Check that this machine can reach it.");
  }
  std::unique_lock lock(mutex_);
  const auto tasks = std::exchange(tasks_, {});
  lock.unlock();
  for (const auto& task : tasks) task();
}

void door_feed::on(const protocol::door_reply& reply) {
  if (const auto* refused = std::get_if<refusal>(&reply)) throw failure(refused->error);
  std::visit(
      [&]<class Reply>(const Reply& message) {
        if constexpr (std::is_constructible_v<loader_interface::message, Reply>) {
          host_.deliver(envelope_for<loader_interface>(job_, message));
        }
      },
      reply);
  if (!std::holds_alternative<protocol::door_open>(reply) || ++doors_open_ < doors_.size()) return;
  load_request own = request_;
  own.on_end = [this](const load_totals& totals, const std::optional<error>& fault) {
    post([=, this] { finish(totals, fault); });
  };
  host_.spawn<loader_actor>(job_, "client", std::move(own), pool_);
}

void door_feed::to_door(node_id node, const dms_interface::message& message) {
  const auto& doors = request_.grant.doors;
  channel& door = doors_.at(std::ranges::find(doors, node, &load_door::node) - doors.begin());
  if (const auto* offer = std::get_if<offer_chunk>(&message)) {
    door.send(std::array{
        protocol::pack<protocol::door_request>(protocol::offer{request_.grant.ticket, node, offer->bytes})});
    return;
  }
  const auto& [flow, header, text] = std::get<text_chunk>(message);
  door.send(
      std::array{protocol::pack<protocol::door_request>(protocol::chunk{request_.grant.ticket, node, header}),
                 shared_bytes{{text.view.data(), text.view.size() + byte_buffer::slack}, text.owner}});
}

void door_feed::finish(const load_totals& totals, const std::optional<error>& fault) {
  if (request_.on_end) std::exchange(request_.on_end, nullptr)(totals, fault);
}

}  // namespace sixty
