#include "runtime/topology/data_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <fstream>

#include "actors/lib/os/secrets.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

fs::path made_root(const fs::path& root) {
  os::make_private_folder(root / "run");
  return fs::canonical(root);
}

std::string read_secret(const fs::path& path) {
  const std::string text = os::read_file(path);
  if ((fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) != fs::perms::none) {
    fail(errc::bad_data_folder, "Others can read the secret key {0}. Run: chmod 600 {0}", path.string());
  }
  return std::string(trim(text));
}

std::string read_or_make_token(const fs::path& path) {
  if (!fs::exists(path)) os::replace_file(path, os::random_token(32) + "\n");
  std::string token = read_secret(path);
  if (token.size() < 16 ||
      !std::ranges::all_of(token, [](char c) { return is_digit(c) || is_ascii_letter(c); })) {
    fail(errc::bad_data_folder,
         "{} has to hold 16 or more letters and digits. Delete it to have a new one made.", path.string());
  }
  return token;
}

}  // namespace

data_folder::data_folder(const fs::path& root)
    : root_(made_root(root)), run_(root_ / "run", O_RDONLY | O_DIRECTORY) {
  // Whoever can reach the sockets is the administrator, so a copy that lost its modes must not open them to
  // all.
  if (::fchmod(run_.descriptor(), S_IRWXU) != 0) run_.fail_to("restrict");
}

fs::path data_folder::fresh_scratch(const std::string& node) const {
  const fs::path scratch = run_.path() / node;
  fs::remove_all(scratch);
  fs::create_directories(scratch / "spill");
  fs::create_directories(scratch / "copies");
  return scratch;
}

// A socket's path may have only 107 bytes, so it goes through the open folder, however deep that is.
std::string data_folder::socket_prefix() const {
  return fmt::format("ipc:///proc/self/fd/{}/", run_.descriptor());
}

bool data_folder::is_listening(std::string_view socket_name) const {
  sockaddr_un address{AF_UNIX, {}};
  fmt::format("/proc/self/fd/{}/{}", run_.descriptor(), socket_name)
      .copy(address.sun_path, sizeof(address.sun_path) - 1);
  const os::file probe(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "a socket");
  return ::connect(probe.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 ||
         errno == EAGAIN;
}

std::optional<os::file> data_folder::try_lock(const std::string& node) const {
  os::file lock(run_.path() / (node + ".lock"), O_RDWR | O_CREAT);
  if (::flock(lock.descriptor(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) lock.fail_to("lock");
  return std::nullopt;
}

std::string data_folder::store_url() const {
  return fs::exists(root_ / "store.url") ? std::string(trim(os::read_file(root_ / "store.url"))) : "";
}

std::string data_folder::store_owner() const {
  return fs::exists(store() / "owner") ? std::string(trim(os::read_file(store() / "owner"))) : "";
}

std::vector<distribution_id> data_folder::absent_among(
    const std::vector<distribution_id>& distributions) const {
  std::vector<distribution_id> absent = distributions;
  std::erase_if(absent,
                [root = store()](distribution_id id) { return fs::is_directory(root / std::to_string(id)); });
  return absent;
}

void data_folder::claim_store(const std::string& warehouse,
                              const std::vector<distribution_id>& distributions) const {
  os::make_private_folder(store());
  for (const distribution_id id : distributions) {
    const fs::path folder = store() / std::to_string(id);
    // Sweeps would take another warehouse's segments for garbage.
    if (!fs::create_directory(folder, store()) && store_owner() != warehouse && !fs::is_empty(folder)) {
      fail(errc::bad_data_folder,
           "{} holds files, and store/owner does not say whose they are. Use another folder.",
           folder.string());
    }
  }
  os::sync_folder(store());
  if (store_owner() != warehouse) os::replace_file(store() / "owner", warehouse + "\n");
}

void data_folder::mark_store(node_id node, std::uint64_t incarnation) const {
  os::make_private_folder(store() / "hosts");
  os::replace_file(store() / "hosts" / node_name(node), std::to_string(incarnation));
}

std::vector<std::uint64_t> data_folder::store_marks(node_id last) const {
  std::vector<std::uint64_t> marks(last + 1);
  for (node_id node = 1; node <= last; ++node) {
    std::ifstream(store() / "hosts" / node_name(node)) >> marks[node];
  }
  return marks;
}

std::string data_folder::console_token() const { return read_or_make_token(root_ / "console.token"); }
std::string data_folder::service_key() const { return read_or_make_token(root_ / "service.key"); }
std::string data_folder::metrics_token() const { return read_or_make_token(root_ / "metrics.token"); }

key_pair read_keys(const fs::path& path) {
  const auto keys = key_pair::from_secret(read_secret(path));
  if (!keys) fail(errc::bad_data_folder, "{} is not a key. Copy it again.", path.string());
  return *keys;
}

key_pair read_or_make_keys(const fs::path& path) {
  while (!fs::exists(path)) {
    // A public key that starts with a dash would be taken for a flag.
    const key_pair made = key_pair::generate();
    if (is_ascii_letter(made.public_key[0])) os::replace_file(path, made.secret_key + "\n");
  }
  return read_keys(path);
}

}  // namespace sixty
