#include "runtime/cli/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include <array>
#include <atomic>
#include <csignal>

#include "actors/lib/functions/gzip.hpp"
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/store/store_variables.hpp"
#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::cli {
namespace {

/// Each is compressed alone. Readers of both formats take such pieces as one stream.
constexpr std::size_t piece_size = 4 * mebibyte;

/// It has the permissions of the file that it is to replace, or else those that a shell would give.
os::file draft_for(const fs::path& path) {
  const fs::file_status old = fs::status(path);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    fail(errc::bad_file, "{} is not a plain file. Name another, or use --format and redirect the output.",
         printable(path.string()));
  }
  const fs::path draft = path.parent_path() / fmt::format(".sixty-{}.part", os::random_token(12));
  const bool may_write = !fs::exists(old) || ::access(path.c_str(), W_OK) == 0;
  const int descriptor = may_write ? ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                            fs::exists(old) ? 0600 : 0666)
                                   : -1;
  if (descriptor < 0) os::file(-1, path).fail_to("write");
  if (fs::exists(old)) fs::permissions(draft, old.permissions());
  return {descriptor, draft};
}

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGTERM};
std::atomic<const char*> draft_to_remove = nullptr;

void remove_draft_and_end(int number) {
  if (const char* draft = draft_to_remove) ::unlink(draft);
  std::ignore = std::signal(number, SIG_DFL);
  std::ignore = std::raise(number);
}

std::string as_zstd(std::string_view bytes) {
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

/// Unlike a folder store's writer, it follows a link, keeps the old file's permissions, and is not left
/// behind by a signal.
class local_output : public storage::object_writer {
 public:
  explicit local_output(const fs::path& path)
      : path_(fs::weakly_canonical(fs::absolute(path))), draft_(draft_for(path_)) {
    draft_to_remove = draft_.path().c_str();
    for (const int each : ending_signals) {
      // As under nohup.
      if (std::signal(each, remove_draft_and_end) == SIG_IGN) std::ignore = std::signal(each, SIG_IGN);
    }
  }
  ~local_output() override {
    draft_to_remove = nullptr;
    std::error_code renamed;
    fs::remove(draft_.path(), renamed);
  }

  void write(std::string_view bytes) override {
    draft_.write(bytes);
    draft_.start_writeback();
  }
  finished_upload finish() override {
    draft_.sync();
    return {path_, draft_.path()};
  }
  void publish() override { storage::open_store(storage::local_files())->publish(finish()); }

 private:
  fs::path path_;
  os::file draft_;
};

std::unique_ptr<storage::object_writer> open_output(const std::string& location) {
  const store_path place = storage::locate_by_variables(location);
  if (place.is_local()) return std::make_unique<local_output>(location);
  return storage::open_store(place.store)->write(place.key, "");
}

}  // namespace

output_file::output_file(const std::string& location, compression packing)
    : packing_(packing), to_(open_output(location)) {}

void output_file::write(std::string_view bytes) {
  if (packing_ == compression::none) return to_->write(bytes);
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, piece_size - unwritten_.size());
    unwritten_ += part;
    bytes.remove_prefix(part.size());
    if (unwritten_.size() == piece_size) flush();
  }
}

void output_file::flush() {
  if (unwritten_.empty()) return;
  to_->write(packing_ == compression::gzip ? functions::gzip(unwritten_) : as_zstd(unwritten_));
  unwritten_.clear();
}

void output_file::finish() {
  flush();
  to_->publish();
}

}  // namespace sixty::cli
