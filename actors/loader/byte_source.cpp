#include "actors/loader/byte_source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tuple>

#include "messages/base/error.hpp"

namespace sixty {
namespace {

class file_source : public byte_source {
 public:
  file_source(file opened, read_progress& progress)
      : file_(std::move(opened)), progress_(progress), opened_as_(examine()) {
    if (S_ISDIR(opened_as_.st_mode)) {
      fail(errc::bad_file, "It is a folder. Name the files in it, as in folder/*.csv.");
    }
    ::posix_fadvise(file_.descriptor(), 0, 0, POSIX_FADV_SEQUENTIAL);
    ::fcntl(file_.descriptor(), F_SETPIPE_SZ, 1 << 20);  // Fewer wake-ups, if it is a pipe.
  }

  std::size_t read(char* to, std::size_t size) override {
    constexpr int patience_ms = 100;
    pollfd wanted{file_.descriptor(), POLLIN, 0};
    do {
      if (progress_.cancelled) fail(errc::cancelled, "The load was cancelled.");
    } while (!S_ISREG(opened_as_.st_mode) && ::poll(&wanted, 1, patience_ms) <= 0);
    const ssize_t got = ::read(file_.descriptor(), to, size);
    if (got < 0) file_.fail_to("read");
    if (got == 0 && S_ISREG(opened_as_.st_mode) && version(examine()) != version(opened_as_)) {
      fail(errc::bad_file, "It changed while it was being read. Load it once it is complete.");
    }
    progress_.bytes += got;
    return got;
  }

 private:
  struct stat examine() const {
    struct stat facts{};
    if (::fstat(file_.descriptor(), &facts) != 0) file_.fail_to("examine");
    return facts;
  }

  static std::tuple<off_t, time_t, long> version(const struct stat& facts) {
    return {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
  }

  file file_;
  read_progress& progress_;
  struct stat opened_as_;
};

class peeked_source : public byte_source {
 public:
  peeked_source(std::string start, source_ptr rest) : start_(std::move(start)), rest_(std::move(rest)) {}

  std::size_t read(char* to, std::size_t size) override {
    if (given_ == start_.size()) return rest_->read(to, size);
    const std::size_t copied = start_.copy(to, size, given_);
    given_ += copied;
    return copied;
  }

 private:
  std::string start_;
  std::size_t given_ = 0;
  source_ptr rest_;
};

}  // namespace

source_ptr open_file_source(const std::string& path, read_progress& progress) {
  // Without O_NONBLOCK, opening a named pipe would wait for its writer where no cancellation can reach.
  return std::make_unique<file_source>(path == "-"
                                           ? file(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input")
                                           : file(path, O_RDONLY | O_NONBLOCK),
                                       progress);
}

std::string peek(source_ptr& source, std::size_t size) {
  std::string start(size, '\0');
  std::size_t filled = 0;
  for (std::size_t got = 1; filled < size && got > 0; filled += got) {
    got = source->read(start.data() + filled, size - filled);
  }
  start.resize(filled);
  source = std::make_unique<peeked_source>(start, std::move(source));
  return start;
}

}  // namespace sixty
