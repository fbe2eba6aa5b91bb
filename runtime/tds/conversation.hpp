#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "actors/host/address_book.hpp"
#include "runtime/tds/requests.hpp"
#include "runtime/tds/tokens.hpp"
#include "runtime/tds/transport.hpp"

namespace sixty::tds {

/// One client, from its first packet to its last, as the client of one session.
class conversation {
 public:
  conversation(os::file socket, std::string peer, bool is_loopback, std::uint64_t number, address_book& book);

  /// Takes up the calling thread until the connection ends.
  void hold(const tls_identity& identity);

  // From any thread.
  void deliver(client_interface::message message);
  int descriptor() const { return link_.descriptor(); }
  void hang_up() const { link_.shut_down(); }
  bool has_logged_in() const { return has_logged_in_; }

 private:
  login_request greet(const tls_identity& identity);
  void log_in(login_request login);
  void serve(message_reader& in);
  void load(message_reader& in);
  /// Reads a request to its end, and gives what is wrong with it. Throws if the connection cannot go on.
  static std::optional<error> read_request(message_reader& in, const std::function<void()>& read);
  void reset_if_asked(const message_reader& in);
  /// Whether the session has said so, in a message that has yet to be passed on.
  bool has_job_failed();
  /// Passes on the answers to the job that the session has been sent. If that has been stopped for a fault,
  /// the client hears of the fault in place of the job's own error. False if the client asked for it to stop.
  bool answer_job(bool is_call, bool has_more, const std::optional<error>& fault = std::nullopt);
  /// Nothing if the socket has something to read first.
  std::optional<client_interface::message> next_message();
  void refuse(const error& fault);

  transport link_;
  std::string peer_;
  bool is_loopback_;
  std::uint64_t number_;
  address_book& book_;
  packet_writer packets_{link_.output()};
  reply_writer replies_{packets_};
  std::atomic<bool> has_logged_in_ = false;

  os::file arrivals_;
  std::mutex mutex_;
  std::deque<client_interface::message> inbox_;
};

}  // namespace sixty::tds
