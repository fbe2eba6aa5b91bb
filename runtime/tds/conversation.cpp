#include "runtime/tds/conversation.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include "actors/lib/os/log.hpp"
#include "actors/lib/text/bulk_source.hpp"
#include "runtime/tds/bulk_pipe.hpp"

namespace sixty::tds {
namespace {

constexpr std::size_t largest_greeting = 16 * kibibyte;
/// A batch of the longest length that sixty takes, in UTF-16.
constexpr std::size_t largest_request = 130 * mebibyte;

std::string prelogin_reply(encryption agreed) {
  // The version, encryption, instance, thread and MARS.
  const std::array<std::string, 5> values{
      std::string(product_version_bytes).append(2, 0), {static_cast<char>(agreed)}, {'\0'}, "", {'\0'}};
  std::string entries;
  std::string all;
  for (std::size_t id = 0; id < values.size(); ++id) {
    append_number<std::uint8_t>(entries, id);
    append_number(entries, __builtin_bswap16(5 * values.size() + 1 + all.size()));
    append_number(entries, __builtin_bswap16(values.at(id).size()));
    all += values.at(id);
  }
  return entries + "\xFF" + all;
}

}  // namespace

conversation::conversation(os::file socket, std::string peer, bool is_loopback, std::uint64_t number,
                           address_book& book)
    : link_(std::move(socket)),
      peer_(std::move(peer)),
      is_loopback_(is_loopback),
      number_(number),
      book_(book),
      arrivals_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "an event counter") {
  if (arrivals_.descriptor() < 0) arrivals_.fail_to("make");
  packets_.session = static_cast<std::uint16_t>(number);
}

void conversation::deliver(client_interface::message message) {
  const std::scoped_lock lock(mutex_);
  inbox_.push_back(std::move(message));
  ::eventfd_write(arrivals_.descriptor(), 1);
}

std::optional<client_interface::message> conversation::next_message() {
  for (;;) {
    std::array<pollfd, 2> watched{{{link_.descriptor(), POLLIN}, {arrivals_.descriptor(), POLLIN}}};
    if (link_.has_buffered() || (::poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents != 0)) {
      return std::nullopt;
    }
    const std::scoped_lock lock(mutex_);
    if (inbox_.empty()) continue;
    auto message = std::move(inbox_.front());
    inbox_.pop_front();
    if (eventfd_t count = 0; inbox_.empty()) ::eventfd_read(arrivals_.descriptor(), &count);
    return message;
  }
}

void conversation::hold(const tls_identity& identity) {
  const auto ending = attempt([&] {
    log_in(greet(identity));
    // Between jobs, a session speaks only to say that it has been ended.
    while (has_logged_in_ && !next_message()) {
      message_reader in(link_.input(), largest_request);
      serve(in);
    }
  });
  if (ending && ending->number != errc::not_connected) {
    os::log(os::log_level::warning, "control", 0,
            fmt::format("The TDS connection from {} was closed. {}", peer_, ending->message));
  }
  hang_up();
  book_.send<control_interface>(0, close_session{number_});
}

login_request conversation::greet(const tls_identity& identity) {
  using enum encryption;
  message_reader first(link_.input(), largest_greeting);
  if (first.type() != packet_type::prelogin) {
    fail_malformed("its type. A connection starts with the PRELOGIN of TDS 7");
  }
  const encryption asked = read_prelogin(first);
  const encryption agreed = asked == on || asked == required ? on : is_loopback_ ? asked : required;
  packets_.pending = prelogin_reply(agreed);
  packets_.end_message();
  if (asked == impossible && !is_loopback_) {
    fail(errc::login_failed, "A client on another machine has to use TLS.");
  }
  if (agreed != impossible) link_.start_tls(identity);
  message_reader second(link_.input(), largest_greeting);
  if (second.type() != packet_type::login) fail_malformed("its type");
  login_request login = read_login(second);
  if (agreed == login_only) link_.stop_tls();
  return login;
}

void conversation::refuse(const error& fault) {
  replies_.begin_job(false);
  replies_.write(fault);
  replies_.end_job();
}

void conversation::log_in(login_request login) {
  if (!login.unsupported.empty()) {
    return refuse({errc::login_failed, fmt::format("sixty does not support {}.", login.unsupported), 14});
  }
  login.session.client = number_;
  login.session.peer = peer_;
  login.session.reports_statements = true;
  book_.send<control_interface>(0, std::move(login.session));
  const auto answer = next_message();
  if (!answer) return;
  if (const auto* refused = std::get_if<refusal>(&*answer)) {
    return refuse(
        {refused->error.number == errc::unknown_database ? errc::cannot_open_database : refused->error.number,
         refused->error.message, 14});
  }
  has_logged_in_ = true;
  replies_.accept_login(login.version, login.knows_utf8, std::get<welcome>(*answer).database,
                        login.packet_size == 0 ? 4096 : std::clamp(login.packet_size, 512U, 32767U));
}

std::optional<error> conversation::read_request(message_reader& in, const std::function<void()>& read) {
  auto fault = attempt(read);
  if (fault &&
      (fault->number == errc::not_connected || (fault->number == errc::bad_message && !in.is_withdrawn()))) {
    throw failure(*fault);
  }
  in.skip_rest();
  if (in.is_withdrawn()) return error{errc::cancelled, "The client gave its request up."};
  return fault;
}

void conversation::reset_if_asked(const message_reader& in) {
  if (!in.asks_for_reset() || in.is_withdrawn()) return;
  book_.send<session_interface>(number_, reset_session{in.keeps_transaction()});
  replies_.confirm_reset();
}

void conversation::serve(message_reader& in) {
  if (in.type() == packet_type::attention) return replies_.confirm_attention();
  if (in.type() == packet_type::bulk_rows) return load(in);
  std::vector<run_sql> jobs;
  const auto fault = read_request(in, [&] { jobs = read_jobs(in); });
  reset_if_asked(in);
  if (fault) return refuse(*fault);
  for (auto& job : jobs) {
    const bool is_call = job.call.has_value();
    const bool has_more = &job != &jobs.back();
    book_.send<session_interface>(number_, std::move(job));
    if (!answer_job(is_call, has_more)) return;
  }
}

// The job runs while the rows arrive. It cannot commit without the closing frame, which only a whole request
// gets.
void conversation::load(message_reader& in) {
  in.lift_limit();
  reset_if_asked(in);
  std::optional<bulk_pipe> pipe;
  const auto write = [&](const byte_buffer& frame) {
    if (!pipe) book_.send<session_interface>(number_, load_bulk_rows{pipe.emplace().path()});
    pipe->write(frame.view(), link_.descriptor(), [this] { return has_job_failed(); });
  };
  const auto fault = read_request(in, [&] { read_bulk_rows(in, write); });
  if (!pipe) return refuse(fault.value());
  if (fault) {
    book_.send<session_interface>(number_, abort_job{0, {errc::cancelled, fault->message}});
  } else {
    write(text::closing_frame());
  }
  answer_job(false, false, fault);
}

bool conversation::has_job_failed() {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(inbox_, [](const auto& message) {
    return std::holds_alternative<refusal>(message) || std::holds_alternative<job_done>(message);
  });
}

bool conversation::answer_job(bool is_call, bool has_more, const std::optional<error>& fault) {
  replies_.begin_job(is_call);
  bool is_stopped = false;
  const auto pass_on = [&]<class Message>(const Message& message) {
    if constexpr (std::is_same_v<Message, refusal>) {
      const bool is_cancelled = message.error.number == errc::cancelled;
      if (!is_stopped || !is_cancelled) replies_.write(is_cancelled && fault ? *fault : message.error);
      // The session has ended, and no end of the job will follow.
      if (message.error.number == errc::not_connected) {
        replies_.end_job();
        throw failure(message.error);
      }
    } else if constexpr (requires { replies_.write(message); }) {
      if (!is_stopped || !std::is_same_v<Message, result_rows>) replies_.write(message);
    }
    packets_.send_full_packets();
    if (std::is_same_v<Message, result_rows> || std::is_same_v<Message, statement_done>) {
      book_.send<session_interface>(number_, more_rows());
    }
  };
  for (auto message = next_message(); !message || !std::holds_alternative<job_done>(*message);
       message = next_message()) {
    if (message) {
      std::visit(pass_on, *message);
      continue;
    }
    if (message_reader(link_.input(), header_size).type() != packet_type::attention) {
      fail_malformed("a request before the last has ended");
    }
    book_.send<session_interface>(number_, abort_job{0, {errc::cancelled, "The job was cancelled."}});
    is_stopped = true;
  }
  // A client reads its request's reply to the end, and then the answer to its ATTENTION.
  replies_.end_job(has_more && !is_stopped);
  if (is_stopped) replies_.confirm_attention();
  return !is_stopped;
}

}  // namespace sixty::tds
