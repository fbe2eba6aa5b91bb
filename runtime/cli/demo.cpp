#include <fcntl.h>
#include <unistd.h>

#include <future>
#include <random>

#include "actors/lib/os/secrets.hpp"
#include "messages/base/words.hpp"
#include "runtime/cli/mailbox_view.hpp"
#include "runtime/cli/target.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/load_job.hpp"

namespace sixty::cli {
namespace {

constexpr int cards = 400;
constexpr int trips_per_card = 4000;
constexpr int stations = 8;
constexpr std::size_t strip_width = 30;

/// One card's rows have to outweigh every buffer on the way, so the buffers are scaled down with the data.
const std::vector<std::string> small_buffers{"loader.chunk_size=8KiB", "distribution.mailbox_limit=16KiB",
                                             "distribution.write_limit=2MiB", "node.threads=1"};

constexpr const char* tables = R"(
CREATE TABLE trips (ticket_id int NOT NULL, card_id int NOT NULL, station_id int, fare decimal(6,2)) WITH (DISTRIBUTION = HASH(card_id));
CREATE TABLE stations (station_id int NOT NULL, name varchar(20)) WITH (DISTRIBUTION = REPLICATE))";

constexpr const char* busiest_stations = R"(  SELECT TOP 5 s.name, COUNT(*) AS trips, SUM(t.fare) AS takings
  FROM trips t JOIN stations s ON s.station_id = t.station_id
  GROUP BY s.name ORDER BY takings DESC)";

class scratch_folder {
 public:
  scratch_folder() { os::make_private_folder(path); }
  scratch_folder(const scratch_folder&) = delete;
  ~scratch_folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  const fs::path path = fs::temp_directory_path() / ("sixty-demo-" + os::random_token(8));
};

void write_files(const fs::path& folder) {
  std::mt19937 random(60);
  std::vector<std::string> lines;
  for (int ticket = 0; ticket < cards * trips_per_card; ++ticket) {
    const auto station = std::min(random() % stations, random() % stations) + 1;
    const auto tenths = random() % 10;
    lines.push_back(fmt::format("{},{},{},{}.{}0", ticket, ticket / trips_per_card + 1, station,
                                random() % 4 + 1, tenths));
  }
  const auto write = [&](const char* name, const std::string& text) {
    os::file(folder / name, O_WRONLY | O_CREAT).write(text);
  };
  write("trips.csv", join(lines, "\n"));
  write("stations.csv",
        "station_id,name\n1,Harbour\n2,Old "
        "Town\n3,University\n4,Airport\n5,Market\n6,Stadium\n7,Riverside\n8,Hilltop\n");
}

void run(connection& session, const char* batch) {
  const auto printer = make_printer(output_format::table, print, false);
  if (const auto fault = session.run(batch, *printer)) throw failure(*fault);
  printer->end_batch(std::nullopt);
}

/// A warehouse of its own, loading one file.
class trial {
 public:
  trial(const fs::path& scratch, const std::string& name, read_order order)
      : folder_(scratch / name),
        process_(folder_, {.plan = read_topology(std::nullopt, small_buffers),
                           .is_embedded = true,
                           .first_password = [] { return os::random_token(20); }}),
        session_(process_.context(), process_.route(), {}) {
    run(session_, tables);
    loading_ = std::async(std::launch::async, [this, order, file = scratch / "trips.csv"] {
      const auto started = clock::now();
      connection loader(process_.context(), process_.route(), {});
      run_load(loader, {"trips"}, {{file.string()}, {.order = order}}, [this](std::uint64_t rows) {
        rows_ = rows;
        return !interrupt_watch::was_interrupted();
      });
      return std::chrono::duration<double>(clock::now() - started).count();
    });
  }

  bool is_loading() const { return loading_.wait_for(std::chrono::seconds(0)) != std::future_status::ready; }
  double seconds() const { return loading_.get(); }
  connection& session() { return session_; }

  std::string picture() {
    if (!is_loading()) {
      return fmt::format("{:<{}}", fmt::format("done in {:.1f} s", seconds()), strip_width + 4);
    }
    auto actors = session_.ask<metrics_report>(protocol::metrics()).actors;
    // Only what has happened since the last picture counts as activity.
    for (auto& each : actors) {
      if (each.role == "distribution") {
        each.bytes_per_second = each.processed_bytes - std::exchange(taken_[each.id], each.processed_bytes);
      }
    }
    return fmt::format("{} {:2}%", heat_strip(actors, 2, is_terminal(STDOUT_FILENO)),
                       std::min<std::uint64_t>(rows_ * 100 / cards / trips_per_card, 99));
  }

 private:
  data_folder folder_;
  warehouse_process process_;
  connection session_;
  std::map<std::uint64_t, std::uint64_t> taken_;
  std::atomic<std::uint64_t> rows_ = 0;
  std::shared_future<double> loading_;
};

}  // namespace

int demo() {
  const interrupt_watch interrupts;
  const scratch_folder scratch;
  print(fmt::format(
      "Two warehouses load the same {} trips into a table hashed on card_id, which\n"
      "has {} values, from a file that is sorted on card_id.\n"
      "Each of the 60 distributions takes in 2 MiB a second, as if it had a slow disk.\n\n"
      "Each line shows their mailboxes, two to a character:  · idle  ▁ keeping up  █ full\n\n"
      "        {:<{}}  --read spread, the default\n",
      with_commas(std::uint64_t{cards} * trips_per_card), cards, "--read sequential", strip_width + 4));
  flush_output();
  write_files(scratch.path);
  trial sequential(scratch.path, "sequential", read_order::sequential);
  trial spread(scratch.path, "spread", read_order::spread);
  const auto started = clock::now();
  for (bool loading = true; loading;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(400));
    loading = sequential.is_loading() || spread.is_loading();
    print(fmt::format("{:4.1f} s  {}  {}\n", std::chrono::duration<double>(clock::now() - started).count(),
                      sequential.picture(), spread.picture()));
    flush_output();
  }
  print(
      fmt::format("\nFront to back took {:.1f} times as long. All of its chunks in flight feed one\n"
                  "distribution, whose mailbox fills and holds the loader back while the others idle.\n"
                  "`sixty top` shows the same picture for a running warehouse.\n\nA join across all "
                  "distributions:\n\n{}\n\n",
                  sequential.seconds() / spread.seconds(), busiest_stations));
  run_load(spread.session(), {"stations"}, {{(scratch.path / "stations.csv").string()}},
           [](std::uint64_t) { return true; });
  run(spread.session(), busiest_stations);
  print(
      fmt::format("\nTo load a file of your own:\n\n"
                  "  {0} sql -q \"CREATE TABLE sales (id int, sold date, amount decimal(9,2)) WITH "
                  "(DISTRIBUTION = HASH(id))\"\n"
                  "  {0} load sales.csv --table sales\n"
                  "  {0} sql -q \"SELECT YEAR(sold), SUM(amount) FROM sales GROUP BY YEAR(sold)\"\n",
                  program_invocation_name));
  return success;
}

}  // namespace sixty::cli
