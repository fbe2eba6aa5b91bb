#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <catch2/catch.hpp>

#include "runtime/topology/machine_memory.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

/// Until it ends, whoever opens the path waits, as on a disk that does not answer.
class stuck_file {
 public:
  explicit stuck_file(fs::path path) : path_(std::move(path)), aside_(path_.string() + ".aside") {
    os::file(path_, O_WRONLY | O_CREAT).size();
    fs::rename(path_, aside_);
    while (::mkfifo(path_.c_str(), 0600) != 0) fs::remove(path_);
  }

  stuck_file(const stuck_file&) = delete;
  ~stuck_file() {
    const os::file both_ends(path_, O_RDWR);
    fs::rename(aside_, path_);
  }

 private:
  fs::path path_;
  fs::path aside_;
};

}  // namespace

TEST_CASE("A node that is stuck on its disk gives its distributions up, and takes them back") {
  warehouse running("processes", {"node.disk_timeout=2s"});
  running.rows("CREATE TABLE t (n int) WITH (DISTRIBUTION = HASH(n))");
  running.fill("t", lines(1000, [](int i) { return std::to_string(i); }));
  const auto second = [&] { return running.status().nodes.at(2); };
  {
    const stuck_file stuck(running.data / "store/touched-by-compute2");
    wait_until("it has no distributions", [&] { return second().distributions.empty(); });
    CHECK_THAT(second().problem, Catch::Contains("waited over 2 seconds to open"));
    CHECK(running.rows("SELECT SUM(n) FROM t") == words{"499500"});
  }
  wait_until("it works again", [&] { return !second().distributions.empty(); });
  CHECK(running.rows("SELECT SUM(n) FROM t") == words{"499500"});
}

TEST_CASE("A query whose only node is stuck on a segment fails with the cause") {
  warehouse running("single", {"node.disk_timeout=2s"});
  running.rows("CREATE TABLE t (n int); INSERT t VALUES (7)");
  {
    const stuck_file stuck(running.segment_files().at(0));
    CHECK_THAT(running.ask("SELECT n FROM t").fault.value().message,
               Catch::Contains("waited over 2 seconds"));
    CHECK(running.status().state == "waiting");
  }
  running.wait_until_ready();
  CHECK(running.rows("SELECT n FROM t") == words{"7"});
}

TEST_CASE("A service manager is told once the warehouse is ready") {
  const warehouse service;
  const os::file listening(::socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0),
                           service.scratch.path() / "notify");
  sockaddr_un address{AF_UNIX};
  listening.path().native().copy(address.sun_path, sizeof(address.sun_path) - 1);
  REQUIRE(::bind(listening.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) == 0);
  const auto server =
      service.launch({"start", "--any-ports", "--config", sources() / "config/processes.toml"},
                     {"NOTIFY_SOCKET=" + listening.path().string()});
  std::array<char, 64> said{};
  wait_until("it speaks",
             [&] { return ::recv(listening.descriptor(), said.data(), said.size() - 1, 0) > 0; });
  CHECK(std::string(said.data()) == "READY=1");
  CHECK(service.run({"status"}).status == 0);
}

TEST_CASE("The memory limit of a service's control group, or of one above it, is seen") {
  const scratch_folder root;
  const auto write = [&](const fs::path& path, const std::string& text) {
    fs::create_directories((root.path() / path).parent_path());
    root.write(path, text + "\n");
  };
  const std::uint64_t whole = machine_memory(root.path());
  write("proc/self/cgroup", "0::/system.slice/sixty.service");
  write("sys/fs/cgroup/system.slice/sixty.service/memory.max", "max");
  CHECK(machine_memory(root.path()) == whole);
  write("sys/fs/cgroup/system.slice/sixty.service/memory.max", "9000");
  CHECK(machine_memory(root.path()) == 9000);
  write("sys/fs/cgroup/system.slice/memory.high", "8000");
  CHECK(machine_memory(root.path()) == 8000);
  write("sys/fs/cgroup/memory.max", "7000");
  CHECK(machine_memory(root.path()) == 7000);
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/old");
  write("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "6000");
  CHECK(machine_memory(root.path()) == 6000);
}
