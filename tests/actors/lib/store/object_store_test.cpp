#include <catch2/catch.hpp>

#include <random>

#include "actors/lib/store/import_rules.hpp"
#include "actors/lib/store/transfers.hpp"
#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"
#include "tests/support/test_store.hpp"

using namespace sixty;
using namespace sixty::test;
using namespace sixty::storage;
using Catch::Contains;

namespace {

std::string noise(std::size_t size) {
  std::mt19937_64 random(size);
  std::vector<std::uint64_t> numbers(size / 8 + 1);
  std::ranges::generate(numbers, std::ref(random));
  return {reinterpret_cast<const char*>(numbers.data()), size};
}

std::string refusal(const std::function<void()>& work) { return attempt(work).value_or(error()).message; }

words keys_in(object_store& store, const std::string& start) {
  words keys;
  for (const auto& each : store.list(start)) keys.push_back(each.key);
  return keys;
}

void check_keys(object_store& store) {
  const words odd{"k/ a b .csv", "k/a&b<c>.csv", "k/a+b=c%20?#.csv", "k/sub/empty", "k/é日本"};
  for (const auto& key : odd) store.put(key, key.ends_with("empty") ? "" : key);
  store.put("kk", "other");
  CHECK(keys_in(store, "k/") == odd);
  for (const auto& key : odd) {
    CHECK(os::read_all(*store.open(store.find(key).value())) == (key.ends_with("empty") ? "" : key));
  }
  store.remove("kk");
  store.remove("kk");
  CHECK_FALSE(store.find("kk"));
  CHECK_FALSE(store.get("kk"));
}

void check_rivals(object_store& store) {
  std::atomic<int> winners = 0;
  std::atomic<std::size_t> winner = 0;
  for_each_at_once(8, [&](std::size_t rival) {
    if (!store.put_if_absent("prize", std::to_string(rival))) return;
    ++winners;
    winner = rival;
  });
  CHECK(winners == 1);
  CHECK(store.get("prize") == std::to_string(winner));
}

void check_uploads(object_store& store) {
  const std::string large = noise(17 * mebibyte);
  const auto writer = store.write("large", "");
  writer->write(large);
  const finished_upload upload = writer->finish();
  store.write("dropped", "")->write(large);
  CHECK_FALSE(store.find("large"));
  store.publish(upload);
  CHECK_FALSE(store.find("dropped"));

  const os::readable_ptr pinned = store.open(store.find("large").value());
  const auto copy = store.write("copy", "");
  copy_to(*copy, pinned);
  copy->publish();
  CHECK((store.get("copy") == large));

  const stored_object old = store.find("large").value();
  store.put("large", "new");
  CHECK_THAT(refusal([&] { os::read_all(*store.open(old)); }), Contains("changed while it was being read"));
}

void check_contract(object_store& store) {
  check_keys(store);
  check_rivals(store);
  check_uploads(store);
}

void check_server(store_kind kind) {
  test_store server(kind);
  const auto store = server.open();
  check_contract(*store);

  for (const char* key : {"p/1", "p/2", "p/3"}) store->put(key, key);
  server.behave(R"({"short_pages": true})");
  CHECK(keys_in(*store, "p/") == words{"p/1", "p/2", "p/3"});
  CHECK(server.behave(R"({"busy_every": 3, "cut_every": 4, "only": "GET"})").size() == 3);
  CHECK((os::read_all(*store->open(store->find("copy").value())) == noise(17 * mebibyte)));
  for (int turn = 0; turn < 4; ++turn) CHECK(keys_in(*store, "p/").size() == 3);

  // A put that was applied is not taken for a rival's.
  server.behave(R"({"lose_answer_every": 2, "only": "PUT"})");
  store->put("first", "");
  CHECK(store->put_if_absent("unanswered", "mine"));

  server.behave(R"({"refuse_every": 1})");
  CHECK_THAT(refusal([&] { store->get("p/1"); }),
             Contains(server.url("p/1")) && Contains("refused the credential (403"));
  CHECK(server.behave(R"({"redirect_every": 1})").size() == 1);
  CHECK_THAT(refusal([&] { store->get("p/1"); }), Contains("follows none"));
  CHECK(server.behave(R"({"busy_every": 1})").size() == 1);
  const auto impatient = server.open("SIXTY_STORE_TIMEOUT=0.3");
  CHECK_THAT(refusal([&] { impatient->get("p/1"); }), Contains("kept failing (503"));
  server.behave(R"({"delay": 20})");
  CHECK_THAT(refusal([&] { impatient->get("p/1"); }), Contains(server.url("p/1")) && Contains("stalled"));
}

}  // namespace

TEST_CASE("A folder keeps the promises of a store") {
  const scratch_folder folder;
  check_contract(*open_store(std::make_shared<store_address>(store_address{.prefix = folder.path() / ""})));
}

TEST_CASE("Azure keeps the promises of a store, over a bad network too") { check_server(store_kind::azure); }

TEST_CASE("S3 keeps the promises of a store, over a bad network too") {
  if (conda_program("minio")) check_server(store_kind::s3);
}

TEST_CASE("A statement's URL is taken only if its host is a cloud's for storage, or is listed") {
  const import_rules rules{.hosts = {"http://127.0.0.1:9"}};
  for (const char* url :
       {"https://acct.blob.core.windows.net/c/a%20b", "https://ACCT.dfs.core.windows.net/c/a b",
        "abfss://c@acct.dfs.core.windows.net/a b", "wasb://c@acct.blob.core.windows.net/a b"}) {
    CAPTURE(url);
    const store_path found = rules.locate(url, std::nullopt);
    CHECK(words{found.store->endpoint, found.store->container, found.key} ==
          words{"https://acct.blob.core.windows.net", "c", "a b"});
  }
  for (const char* url :
       {"s3://b/k", "https://b.s3.eu-west-1.amazonaws.com/k", "https://s3.amazonaws.com/b/k"}) {
    CAPTURE(url);
    const store_path found = rules.locate(url, std::nullopt);
    CHECK(found.store->kind == store_kind::s3);
    CHECK(words{found.store->container, found.key} == words{"b", "k"});
  }
  CHECK(rules.locate("http://127.0.0.1:9/acct/c/k", std::nullopt).key == "k");

  // Locating sends nothing.
  for (const char* url :
       {"http://127.0.0.1:8/acct/c/k", "https://127.0.0.1:9/acct/c/k",
        "https://acct.blob.core.windows.net.example/c/k", "https://acct.blob.core.windows.net@x.example/c/k",
        "https://x.example#.blob.core.windows.net/c/k", "https://x.example\\.blob.core.windows.net/c/k",
        "https://acct.blob.core.windows.net:8/c/k", "abfss://c@x.example/k",
        "https://ec2-1.compute.amazonaws.com/b/k", "s3://127.0.0.1:8/b/k", "file:///etc/passwd",
        "hdfs://host:8020/k", "http://127.0.0.1:9/acct/c/../k"}) {
    CAPTURE(url);
    CHECK(attempt([&] { rules.locate(url, std::nullopt); }));
  }
  const std::string blob = "https://acct.blob.core.windows.net/c/k";
  CHECK_THAT(refusal([&] { rules.locate(blob, written_credential{"Managed Identity"}); }),
             Contains("copy.managed_identity"));
  CHECK_THAT(refusal([&] { rules.locate(blob, written_credential{"id@https://x.example/token", "s"}); }),
             Contains("copy.hosts"));
}
