#include "actors/lib/text/byte_source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "actors/lib/store/folder_store.hpp"
#include "messages/base/error.hpp"

namespace sixty::text {
namespace {

class file_source : public byte_source {
 public:
  file_source(os::file opened, read_progress& progress)
      : stored_(std::make_shared<storage::unchanging_file>(std::move(opened))),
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
  std::shared_ptr<const storage::unchanging_file> stored_;
  const os::file& file_;
  read_progress& progress_;
};

class range_source : public byte_source {
 public:
  range_source(os::readable_ptr file, std::uint64_t first, std::uint64_t end, bool is_near,
               read_progress& progress)
      : file_(std::move(file)), next_(first), end_(end), is_near_(is_near), progress_(progress) {}

  std::size_t read(char* to, std::size_t size) override {
    if (progress_.cancelled) fail(errc::cancelled, "The load was cancelled.");
    const std::size_t got = file_->read_at(next_, to, std::min(size, end_ - next_));
    next_ += got;
    progress_.bytes += got;
    return got;
  }

  std::optional<stored_place> place() const override {
    return stored_place{is_near_ ? file_ : nullptr, next_};
  }

 private:
  os::readable_ptr file_;
  std::uint64_t next_;
  std::uint64_t end_;
  bool is_near_;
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

source_ptr open_range_source(os::readable_ptr file, std::uint64_t first, std::uint64_t end, bool is_near,
                             read_progress& progress) {
  return std::make_unique<range_source>(std::move(file), first, end, is_near, progress);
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

}  // namespace sixty::text
