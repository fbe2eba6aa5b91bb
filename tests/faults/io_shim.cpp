// Preloaded into sixty, it stands between the program and the disk, for the catalog and the store in
// SIXTY_DATA. It lists each call in the file IO_TRACE, and fails the one whose number is IO_FAIL_AT.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <string>

namespace {

/// True if the call is to fail.
bool intercept(const std::string& call, const std::string& path, int cause) {
  static const std::string root = std::getenv("SIXTY_DATA");
  static const int trace = ::open(std::getenv("IO_TRACE"), O_WRONLY | O_CREAT | O_APPEND, 0600);
  static std::atomic<int> left = std::stoi(std::getenv("IO_FAIL_AT"));
  if (!path.starts_with(root + "/store") && !path.starts_with(root + "/catalog")) return false;
  const bool fails = --left == 0;
  const std::string line = (fails ? "failed " : "") + call + " " + path.substr(root.size() + 1) + "\n";
  ::syscall(SYS_write, trace, line.data(), line.size());
  if (fails) errno = cause;
  return fails;
}

std::string path_of(int descriptor) {
  std::array<char, 4096> path{};
  return ::readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), path.data(), path.size() - 1) > 0
             ? path.data()
             : "";
}

template <class Result, class... Arguments>
Result pass_on(const char* name, const std::string& call, const std::string& path, int cause,
               Arguments... arguments) {
  return intercept(call, path, cause)
             ? -1
             : reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's names are reserved ones.
extern "C" {
ssize_t write(int to, const void* bytes, size_t size) {
  return pass_on<ssize_t>("write", "write", path_of(to), ENOSPC, to, bytes, size);
}
ssize_t pwrite64(int to, const void* bytes, size_t size, off64_t at) {
  return pass_on<ssize_t>("pwrite64", "write", path_of(to), ENOSPC, to, bytes, size, at);
}
ssize_t pread(int from, void* bytes, size_t size, off_t at) {
  return pass_on<ssize_t>("pread", "read", path_of(from), EIO, from, bytes, size, at);
}
int fsync(int of) { return pass_on<int>("fsync", "sync", path_of(of), EIO, of); }
int fdatasync(int of) { return pass_on<int>("fdatasync", "sync", path_of(of), EIO, of); }
int remove(const char* path) noexcept { return pass_on<int>("remove", "remove", path, EIO, path); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
