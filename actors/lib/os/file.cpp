#include "actors/lib/os/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "actors/lib/os/disk_call.hpp"
#include "actors/lib/os/secrets.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::os {

file::file(fs::path path, int flags) : descriptor_(-1), path_(std::move(path)) {
  const disk_call call("open", path_);
  descriptor_ = ::open(path_.c_str(), flags | O_CLOEXEC, 0600);
  if (descriptor_ < 0) fail_to("open");
}

file::file(file&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

file::~file() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t file::size() const {
  struct stat facts{};
  if (::fstat(descriptor_, &facts) != 0) fail_to("examine");
  return facts.st_size;
}

void file::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const disk_call call("write", path_);
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0) fail_to("write");
    bytes.remove_prefix(written);
  }
}

void file::write_at(std::uint64_t offset, std::string_view bytes) const {
  if (::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) fail_to("write");
  write(bytes);
}

std::size_t file::read_at(std::uint64_t offset, char* to, std::size_t size) const {
  std::size_t filled = 0;
  while (filled < size) {
    const disk_call call("read", path_);
    const ssize_t got = ::pread(descriptor_, to + filled, size - filled, static_cast<off_t>(offset + filled));
    if (got < 0) fail_to("read");
    if (got == 0) break;
    filled += got;
  }
  return filled;
}

void file::start_writeback() const { ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void file::sync() const {
  const disk_call call("sync", path_);
  if (::fsync(descriptor_) != 0) fail_to("sync");
}

void file::fail_to(std::string_view action) const {
  const std::string cause = std::generic_category().message(errno);
  fail(errc::io_failed, "Cannot {} {}: {}.", action, printable(path_.string()), cause);
}

void sync_folder(const fs::path& folder) { file(folder, O_RDONLY | O_DIRECTORY).sync(); }

void make_private_folder(const fs::path& folder) {
  if (fs::is_directory(folder)) return;
  const fs::path parent = fs::absolute(folder).parent_path();
  make_private_folder(parent);
  if (::mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) file(-1, folder).fail_to("make the folder");
  sync_folder(parent);
}

file scratch_file() { return {fs::temp_directory_path(), O_RDWR | O_TMPFILE}; }

std::string read_all(const readable& source) {
  std::string content(source.size(), '\0');
  content.resize(source.read_at(0, content.data(), content.size()));
  return content;
}

std::string read_file(const fs::path& path) {
  const file source(path, O_RDONLY);
  std::string content;
  std::array<char, 65536> piece{};
  for (ssize_t got = 0; (got = ::read(source.descriptor(), piece.data(), piece.size())) != 0;) {
    if (got < 0) source.fail_to("read");
    content.append(piece.data(), got);
  }
  return content;
}

void replace_file(const fs::path& path, std::string_view content) {
  const file draft(fmt::format("{}.{}.new", path.string(), random_token(8)), O_WRONLY | O_CREAT | O_TRUNC);
  draft.write(content);
  draft.sync();
  fs::rename(draft.path(), path);
  sync_folder(fs::absolute(path).parent_path());
}

}  // namespace sixty::os
