#include "runtime/tds/bulk_pipe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "actors/lib/os/secrets.hpp"
#include "actors/lib/text/bulk_source.hpp"
#include "messages/base/error.hpp"

namespace sixty::tds {
namespace {

os::file new_pipe() {
  const fs::path path =
      fs::temp_directory_path() / fmt::format("sixty-{}{}", os::random_token(16), text::bulk_suffix);
  if (::mkfifo(path.c_str(), S_IRUSR | S_IWUSR) != 0) os::file(-1, path).fail_to("make");
  // As a reader too, it can be written before the loader has opened it and after that has gone.
  os::file made(::open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC), path);
  if (made.descriptor() >= 0) return made;
  const int cause = errno;
  ::unlink(path.c_str());
  errno = cause;
  made.fail_to("open");
}

}  // namespace

bulk_pipe::bulk_pipe() : file_(new_pipe()) {
  ::fcntl(file_.descriptor(), F_SETPIPE_SZ, 1 << 20);  // The client need not wait while the load starts.
}

bulk_pipe::~bulk_pipe() { ::unlink(path().c_str()); }

void bulk_pipe::write(std::string_view bytes, int socket, const std::function<bool()>& is_unread) {
  constexpr int patience_ms = 100;
  while (!bytes.empty() && !has_given_up_) {
    if (const ssize_t written = ::write(file_.descriptor(), bytes.data(), bytes.size()); written >= 0) {
      bytes.remove_prefix(written);
      continue;
    }
    if (errno != EAGAIN && errno != EINTR) file_.fail_to("write");
    std::array<pollfd, 2> watched{{{file_.descriptor(), POLLOUT}, {socket, POLLRDHUP}}};
    if (::poll(watched.data(), watched.size(), patience_ms) == 0) has_given_up_ = is_unread();
    if (watched[1].revents != 0) fail(errc::not_connected, "The client went away.");
  }
}

}  // namespace sixty::tds
