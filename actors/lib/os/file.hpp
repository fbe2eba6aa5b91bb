#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace sixty {
namespace fs = std::filesystem;
}  // namespace sixty

namespace sixty::os {

/// Bytes that can be read at any place, by any thread.
class readable {
 public:
  virtual ~readable() = default;

  virtual std::uint64_t size() const = 0;
  /// Fills `to`, unless they end first. Returns the bytes read.
  virtual std::size_t read_at(std::uint64_t offset, char* to, std::size_t size) const = 0;
  /// Whether a read waits for a network, so that reading ahead pays.
  virtual bool is_remote() const { return false; }
};
using readable_ptr = std::shared_ptr<const readable>;

/// An open descriptor. Every failure throws, naming the path and the cause.
class file : public readable {
 public:
  /// Takes open(2)'s flags. A file that it creates is its owner's alone.
  file(fs::path path, int flags);
  /// Takes over a descriptor.
  file(int descriptor, fs::path name) : descriptor_(descriptor), path_(std::move(name)) {}
  file(file&& other) noexcept;
  ~file() override;

  int descriptor() const { return descriptor_; }
  const fs::path& path() const { return path_; }
  std::uint64_t size() const override;

  void write(std::string_view bytes) const;
  void write_at(std::uint64_t offset, std::string_view bytes) const;
  std::size_t read_at(std::uint64_t offset, char* to, std::size_t size) const override;
  /// Starts the disk on what was written, so that the sync has little left to wait for.
  void start_writeback() const;
  void sync() const;

  /// Throws for errno, as "Cannot <action> <path>: <cause>".
  [[noreturn]] void fail_to(std::string_view action) const;

 private:
  int descriptor_;
  fs::path path_;
};

/// Makes the names in a folder durable.
void sync_folder(const fs::path& folder);
/// Makes a folder that only its owner can enter, with any missing parents, durably.
void make_private_folder(const fs::path& folder);
/// A file with no name, among the temporary files.
file scratch_file();
std::string read_all(const readable& source);
std::string read_file(const fs::path& path);
/// Durably, and all or nothing.
void replace_file(const fs::path& path, std::string_view content);

}  // namespace sixty::os
