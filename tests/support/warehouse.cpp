#include "tests/support/warehouse.hpp"

#include "messages/base/words.hpp"

namespace sixty::test {
namespace {

struct row_collector : result_sink {
  void begin_result(const std::vector<result_column>& /*columns*/) override { rows.clear(); }
  void add_message(std::string text) override { messages.push_back(std::move(text)); }

  void add_rows(std::vector<protocol::row> added) override {
    for (const auto& row : added) {
      words cells;
      for (const auto& cell : row) {
        cells.push_back(std::visit([](const auto& each) { return spelt(each); }, cell));
      }
      rows.push_back(join(cells, "|"));
    }
  }

  static std::string spelt(std::monostate /*null*/) { return "NULL"; }
  static std::string spelt(const auto& value) { return fmt::format("{}", value); }

  words rows;
  words messages;
};

}  // namespace

void warehouse::start(const std::string& topology, const words& settings) {
  words arguments{"start", "--any-ports",          "--config", sources() / "config" / (topology + ".toml"),
                  "--set", "control.delta_limit=1"};
  for (const auto& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
  session_.reset();
  server_.reset();
  server_ = launch(arguments);
  folder_ = std::make_unique<data_folder>(data);
  wait_until("the warehouse listens", [&] {
    if (server_->has_ended()) fail(errc::internal, "It did not start: {}", server_->errors());
    return !attempt([&] { session_ = connect(); });
  });
  wait_until_ready();
}

void warehouse::wait_until_ready() {
  wait_until("the warehouse is ready", [&] { return status().state == "running"; });
}

std::unique_ptr<connection> warehouse::connect() {
  return std::make_unique<connection>(context_, warehouse_route{folder_->socket_prefix()}, protocol::hello());
}

std::unique_ptr<process> warehouse::launch(words arguments, const words& environment) const {
  arguments.insert(arguments.begin(), program());
  words all{"SIXTY_DATA=" + data.string(), "SIXTY_SA_PASSWORD=" + sa_password};
  all.insert(all.end(), environment.begin(), environment.end());
  return std::make_unique<process>(std::move(arguments), all);
}

outcome warehouse::run_as(const std::string& login, const std::string& password, words arguments) {
  const status_report report = status();
  arguments.insert(arguments.end(), {"--server", report.endpoints.client, "--server-key=" + report.server_key,
                                     "--user", login});
  return run(std::move(arguments), {"SIXTY_PASSWORD=" + password});
}

outcome warehouse::load(const std::string& table, std::string_view text, words flags) const {
  flags.insert(flags.begin(), {"load", scratch.write("rows.csv", text), "--table", table});
  return run(std::move(flags));
}

void warehouse::fill(const std::string& table, std::string_view text, words flags) const {
  if (const outcome done = load(table, text, std::move(flags)); done.status != 0) {
    fail(errc::internal, "{}", done.errors);
  }
}

answer ask(connection& session, const std::string& batch) {
  row_collector results;
  auto fault = session.run(batch, results);
  return {std::move(results.rows), std::move(fault), std::move(results.messages)};
}

words warehouse::rows(const std::string& batch) {
  answer got = ask(batch);
  if (got.fault) fail(got.fault->number, "{}\n{}", batch.substr(0, 2000), got.fault->message);
  return std::move(got.rows);
}

std::vector<actor_metrics> warehouse::metrics(std::string_view role) {
  auto actors = session_->ask<metrics_report>(protocol::metrics()).actors;
  std::erase_if(actors, [&](const actor_metrics& each) { return each.role != role; });
  return actors;
}

std::vector<fs::path> warehouse::segment_files() const {
  std::vector<fs::path> found;
  for (const auto& entry : fs::recursive_directory_iterator(data / "store")) {
    if (entry.path().extension() == ".parquet") found.push_back(entry.path());
  }
  return found;
}

std::string lines(int count, const std::function<std::string(int)>& line_of) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line_of(i) + "\n";
  return text;
}

}  // namespace sixty::test
