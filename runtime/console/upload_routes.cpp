#include "runtime/console/upload_routes.hpp"

#include <fcntl.h>

#include "actors/lib/os/secrets.hpp"
#include "actors/lib/store/object_store.hpp"
#include "messages/base/words.hpp"
#include "messages/types/names.hpp"
#include "messages/types/unicode.hpp"
#include "runtime/client/json.hpp"
#include "runtime/client/load_job.hpp"
#include "runtime/console/json_array.hpp"
#include "runtime/console/scratch_room.hpp"

namespace sixty {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

/// The page asks for a file to be kept every minute.
constexpr auto patience = 10min;
constexpr std::size_t most_for_a_login = 4;

/// The user's own name for the file, as far as that can be the name of one in a folder.
std::string plain_name(std::string_view given) {
  const std::string name = replace_all(printable(text_prefix(given, 60)), "/", "_");
  return name.empty() || name.starts_with('.') ? "file" + name : name;
}

/// The place among `names` of the one that was chosen, from 1, or 0 for none.
int choice_in(const http::request& asked, const char* option, const std::vector<std::string>& names) {
  const std::string chosen = asked.get_param_value(option);
  if (chosen.empty()) return 0;
  const auto found = std::ranges::find(names, chosen);
  if (found == names.end())
    throw http::refusal(400, fmt::format("--{} is one of {}.", option, join(names, " ")));
  return static_cast<int>(found - names.begin()) + 1;
}

/// They have the names of the command's flags, which the loader's errors give.
load_options options_in(const http::request& asked) {
  load_options options{.skip = http::number_in(asked, "skip"),
                       .skip_last = http::number_in(asked, "skip-last"),
                       .null_token = asked.get_param_value("null")};
  constexpr std::array delimiters{",", ";", "\t", "|"};
  if (const int chosen = choice_in(asked, "delimiter", {",", ";", "tab", "|"}))
    options.delimiter = delimiters.at(chosen - 1);
  options.values.dates = static_cast<date_order>(choice_in(asked, "date-order", {"mdy", "dmy", "ymd"}));
  options.values.decimals = static_cast<decimal_mark>(choice_in(asked, "decimal", {".", ","}));
  if (const std::string encoding = asked.get_param_value("encoding"); !encoding.empty())
    options.encoding = encoding;
  return options;
}

std::string summary_of(const load_outcome& outcome) {
  const load_totals& totals = outcome.totals;
  return fmt::format(
      R"({{"table":{},"rows":{},"empty_rows":{},"rejects":{},"first_reject":{},"messages":{}}})",
      to_json(outcome.table), totals.rows, totals.empty_rows, totals.rejects, to_json(totals.first_reject),
      json_array(outcome.messages, to_json));
}

}  // namespace

struct upload_routes::upload {
  upload(std::string token, std::string login, fs::path folder, std::string name, std::uint64_t size)
      : token(std::move(token)),
        login(std::move(login)),
        folder(std::move(folder)),
        name(std::move(name)),
        size(size) {
    os::make_private_folder(this->folder / "file");
    os::file(path(), O_WRONLY | O_CREAT).write("");
  }
  upload(const upload&) = delete;
  ~upload() {
    std::error_code left;
    fs::remove_all(folder, left);
  }

  fs::path path() const { return folder / "file" / name; }
  fs::path rejects() const { return folder / "rejects.csv"; }

  /// One request works on it at a time.
  std::shared_ptr<void> take_turn() {
    if (is_busy.exchange(true)) throw http::refusal(409, "The file is still being read.");
    is_stopped = false;
    return {nullptr, [this](void* /*nothing*/) { is_busy = false; }};
  }

  /// Through a store, so that messages have its name and not its path on the server.
  text::load_files as_files(load_options options) const {
    if (received != size) throw http::refusal(409, "A part of the file has not arrived.");
    const auto store =
        std::make_shared<const store_address>(store_address{.prefix = (folder / "file/").string()});
    return {{file_piece{store, storage::open_store(store)->find(name).value()}}, std::move(options)};
  }

  const std::string token;
  const std::string login;
  const fs::path folder;
  const std::string name;
  const std::uint64_t size;
  std::atomic<std::uint64_t> received = 0;
  std::atomic<bool> is_busy = false;
  std::atomic<bool> is_stopped = false;
  /// How the file is to be read, as the search for its types found.
  std::optional<text::load_files> inferred;
  /// These two are under the routes' lock.
  steady_clock::time_point used = steady_clock::now();
  std::shared_ptr<text::read_progress> inferring;
};

void upload_routes::add_to(httplib::Server& server) {
  server.Post("/api/upload", [this](const auto& asked, auto& to) { begin(asked, to); });
  server.Post("/api/upload/piece", [this](const auto& asked, auto& to) { add_piece(asked, to); });
  server.Post("/api/upload/types", [this](const auto& asked, auto& to) { infer_types(asked, to); });
  server.Post("/api/upload/load", [this](const auto& asked, auto& to) { load(asked, to); });
  server.Get("/api/upload/rejects", [this](const auto& asked, auto& to) { give_rejects(asked, to); });
  server.Post("/api/upload/keep", [this](const auto& asked, auto& to) {
    find(asked);
    http::answer_json(to);
  });
  server.Post("/api/upload/stop", [this](const auto& asked, auto& to) {
    find(asked)->is_stopped = true;
    http::answer_json(to);
  });
  server.Post("/api/upload/end", [this](const auto& asked, auto& to) {
    end_if([ended = find(asked)](const upload& each) { return &each == ended.get(); });
    http::answer_json(to);
  });
}

std::shared_ptr<upload_routes::upload> upload_routes::find(const http::request& asked) {
  const std::scoped_lock lock(mutex_);
  const auto found = uploads_.find(asked.get_param_value("id"));
  if (found == uploads_.end() || !os::same_secret(found->second->token, http::token_of(asked)))
    throw http::refusal(404, "The server no longer has the file. Choose it again.");
  found->second->used = steady_clock::now();
  return found->second;
}

void upload_routes::end_if(const std::function<bool(const upload&)>& goes) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(uploads_, [&](const auto& entry) {
    upload& each = *entry.second;
    if (!goes(each)) return false;
    each.is_stopped = true;
    if (each.inferring) each.inferring->cancelled = true;
    return true;
  });
}

void upload_routes::end_all_of(const std::string& token) {
  end_if([&](const upload& each) { return each.token == token; });
}
void upload_routes::end_unused() {
  end_if([](const upload& each) { return !each.is_busy && steady_clock::now() - each.used > patience; });
}
void upload_routes::cancel_all() {
  end_if([](const upload& /*each*/) { return true; });
}

void upload_routes::begin(const http::request& asked, http::response& to) {
  const std::string token = http::token_of(asked);
  logins_.connect(token, true);
  const std::string login = logins_.login_of(token);
  const std::uint64_t size = http::number_in(asked, "size").value_or(0);
  const std::string id = os::random_token(16);
  const std::scoped_lock lock(mutex_);
  std::uint64_t awaited = 0;
  std::size_t own = 0;
  for (const auto& [key, each] : uploads_) {
    awaited += each->size - each->received;
    own += same_name(each->login, login) ? 1 : 0;
  }
  if (own == most_for_a_login)
    throw http::refusal(429, "The login has too many files waiting. Close another, or use `sixty load`.");
  if (size > INT64_MAX || !has_room(scratch_, size, size + awaited))
    throw http::refusal(413, "The server has no room for a copy of the file. `sixty load` needs none.");
  uploads_[id] =
      std::make_shared<upload>(token, login, scratch_ / id, plain_name(asked.get_param_value("name")), size);
  http::answer_json(to, to_json(id));
}

void upload_routes::add_piece(const http::request& asked, http::response& to) {
  const auto file = find(asked);
  const auto turn = file->take_turn();
  if (http::number_in(asked, "offset") != file->received || asked.body.size() > file->size - file->received)
    throw http::refusal(409, "A piece of the file came out of turn.");
  os::file(file->path(), O_WRONLY).write_at(file->received, asked.body);
  file->received += asked.body.size();
  http::answer_json(to);
}

void upload_routes::infer_types(const http::request& asked, http::response& to) {
  const auto file = find(asked);
  const auto turn = file->take_turn();
  const auto session = logins_.connect(file->token, true);
  text::load_files files = file->as_files(options_in(asked));
  {
    const std::scoped_lock lock(mutex_);
    file->inferring = files.progress;
  }
  file->inferred.reset();
  std::string definition;
  if (const auto fault = attempt([&] { definition = infer_table(*session, files); }))
    throw http::refusal(422, fault->message);
  file->inferred = std::move(files);
  http::answer_json(to, to_json(definition));
}

// The answer is a line of JSON for each step of its progress, and then one for its end.
void upload_routes::load(const http::request& asked, http::response& to) {
  const auto file = find(asked);
  // The turn goes before the file does.
  const auto held =
      std::make_shared<std::pair<std::shared_ptr<upload>, std::shared_ptr<void>>>(file, file->take_turn());
  const begin_load wanted{.table = asked.get_param_value("table"), .new_table = asked.body};
  if (!wanted.new_table.empty() && !file->inferred)
    throw http::refusal(409, "The file's types have not been found.");
  text::load_files files = wanted.new_table.empty() ? file->as_files(options_in(asked)) : *file->inferred;
  files.progress = std::make_shared<text::read_progress>();
  files.options.rejects = {.most_rows = http::number_in(asked, "max-rejects").value_or(0)};
  if (files.options.rejects.most_rows > 0) files.options.rejects.path = file->rejects();
  fs::remove(file->rejects());
  http::stream(
      to, "application/x-ndjson",
      [this, held, wanted, files, database = asked.get_param_value("database")](httplib::DataSink& sink) {
        const upload& own = *held->first;
        const auto watch = [&](std::uint64_t rows) {
          const std::string line =
              fmt::format("{{\"part\":{},\"rows\":{}}}\n", files.progress->part_of(own.size).value(), rows);
          return sink.write(line.data(), line.size()) && !own.is_stopped && !is_stopping_;
        };
        load_outcome outcome;
        const auto fault = attempt(
            [&] { outcome = run_load(*logins_.connect(own.token, false, database), wanted, files, watch); });
        held->second.reset();
        http::send(sink,
                   fault ? fmt::format("{{\"error\":{}}}\n",
                                       to_json(replace_all(fault->message, own.folder.string() + "/", "")))
                         : fmt::format("{{\"loaded\":{}}}\n", summary_of(outcome)));
      });
}

void upload_routes::give_rejects(const http::request& asked, http::response& to) {
  const auto rejects = std::make_shared<const os::file>(find(asked)->rejects(), O_RDONLY);
  const std::uint64_t size = std::min(rejects->size(), http::number_in(asked, "most").value_or(UINT64_MAX));
  http::stream(to, "application/octet-stream", [rejects, size](httplib::DataSink& sink) {
    std::string piece(mebibyte, '\0');
    for (std::uint64_t at = 0; at < size; at += piece.size())
      http::send(sink, {piece.data(), rejects->read_at(at, piece.data(),
                                                       std::min<std::uint64_t>(piece.size(), size - at))});
  });
}

}  // namespace sixty
