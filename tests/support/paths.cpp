#include "tests/support/paths.hpp"

#include <fcntl.h>

#include "actors/lib/os/secrets.hpp"

namespace sixty::test {

fs::path program() { return SIXTY_PROGRAM; }
fs::path io_shim() { return program().parent_path() / "tests/libio_shim.so"; }
fs::path sources() { return SIXTY_SOURCES; }

scratch_folder::scratch_folder() : path_(fs::temp_directory_path() / ("sixty-test-" + os::random_token(10))) {
  fs::create_directory(path_);
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string scratch_folder::write(const std::string& name, std::string_view content) const {
  os::file(path_ / name, O_WRONLY | O_CREAT | O_TRUNC).write(content);
  return path_ / name;
}

}  // namespace sixty::test
