#include "actors/lib/text/byte_source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tuple>

#include "messages/base/error.hpp"

namespace sixty::text {
namespace {

struct stat examine(const os::file& opened) {
  struct stat facts{};
  if (::fstat(opened.descriptor(), &facts) != 0) opened.fail_to("examine");
  return facts;
}

class file_source : public byte_source {
 public:
  file_source(os::file opened, read_progress& progress)
      : stored_(std::make_shared<stored_file>(std::move(opened))),
        file_(stored_->handle()),
        progress_(progress) {
    ::posix_fadvise(file_.descriptor(), 0, 0, POSIX_FADV_SEQUENTIAL);
    ::fcntl(file_.descriptor(), F_SETPIPE_SZ, 1 << 20);  // Fewer wake-ups, if it is a pipe.
  }

  std::size_t read(char* to, std::size_t size) override {
    constexpr int patience_ms = 100;
    pollfd wanted{file_.descriptor(), POLLIN, 0};
    do {
      if (progress_.cancelled) fail(errc::cancelled, "The load was cancelled.");
    } while (!stored_->is_regular() && ::poll(&wanted, 1, patience_ms) <= 0);
    const ssize_t got = ::read(file_.descriptor(), to, size);
    if (got < 0) file_.fail_to("read");
    stored_->check_unchanged();
    progress_.bytes += got;
    return got;
  }

  std::optional<stored_place> place() const override {
    if (!stored_->is_regular()) return std::nullopt;
    return stored_place{stored_, static_cast<std::uint64_t>(::lseek(file_.descriptor(), 0, SEEK_CUR))};
  }

 private:
  std::shared_ptr<const stored_file> stored_;
  const os::file& file_;
  read_progress& progress_;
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

  std::optional<stored_place> place() const override {
    auto found = rest_->place();
    if (found) found->offset -= start_.size() - given_;
    return found;
  }

 private:
  std::string start_;
  std::size_t given_ = 0;
  source_ptr rest_;
};

}  // namespace

stored_file::stored_file(os::file opened)
    : file_(std::move(opened)), is_regular_(S_ISREG(examine(file_).st_mode)), opened_as_(version()) {}

std::tuple<std::int64_t, std::int64_t, std::int64_t> stored_file::version() const {
  const struct stat facts = examine(file_);
  return {facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec};
}

void stored_file::check_unchanged() const {
  if (is_regular_ && version() != opened_as_) {
    fail(errc::bad_file, "It changed while it was being read. Load it once it is complete.");
  }
}

source_ptr open_file_source(const std::string& path, read_progress& progress) {
  // Without O_NONBLOCK, opening a named pipe would wait for its writer where no cancellation can reach.
  return std::make_unique<file_source>(
      path == "-" ? os::file(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input")
                  : os::file(path, O_RDONLY | O_NONBLOCK),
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

os::file scratch_file() { return {fs::temp_directory_path(), O_RDWR | O_TMPFILE}; }

}  // namespace sixty::text
