#include <catch2/catch.hpp>

#include "actors/catalog/catalog_store.hpp"
#include "actors/lib/os/secrets.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/values.hpp"

using namespace sixty;
using namespace sixty::test;

namespace {

constexpr object_id dbo = 2;

table_ptr table_in(const snapshot_ptr& view, std::string_view name) {
  const table_ptr* found =
      find_named(view->databases, default_database)->schemas.begin()->second.tables.named(name);
  return found != nullptr ? *found : nullptr;
}

struct filled_catalog {
  filled_catalog() {
    store->create(48, {distribution_kind::replicate, storage_kind::heap}, "secret words");
    store->commit({change::create_table{{id,
                                         dbo,
                                         "Sales",
                                         columns_named({"id int", "sum decimal(9,2)"}),
                                         distribution_kind::hash,
                                         {2, 1},
                                         storage_kind::clustered_index,
                                         {{2, true}}}}});

    store->commit({change::add_segments{
        id, {{{3, "a.parquet", 100, ~0ULL}, 7, {{1, 2, 28, {1, 0, 0, 0}, {9, 0, 0, 0}}}}}}});
  }

  scratch_folder folder;
  fs::path path = folder.path() / "catalog.db";
  std::unique_ptr<catalog_store> store = std::make_unique<catalog_store>(path);
  object_id id = 5;
};

}  // namespace

TEST_CASE_METHOD(filled_catalog, "A reopened catalog has all that was committed") {
  const job_id reserved = store->reserve_jobs().end;
  store.reset();
  catalog_store reopened(path);
  const snapshot_ptr view = reopened.latest();
  CHECK(view->commit == 2);
  CHECK(view->distributions == 48);
  CHECK(view->defaults.storage == storage_kind::heap);
  const table_ptr table = table_in(view, "SALES");
  CHECK(table->definition.columns[1].type == type_named("decimal(9,2)"));
  CHECK(table->definition.hash_columns == std::vector{2, 1});
  CHECK(table->definition.order.at(0).descending);
  CHECK(table->rows == 7);
  CHECK(table->segments.at(0)->file.checksum == ~0ULL);
  CHECK(table->statistics[0].greatest == std::vector<std::uint8_t>{9, 0, 0, 0});
  CHECK(reopened.reserve_jobs().first >= reserved);
  CHECK(os::password_matches(view->server->with_id(owner_id)->password_hash, "secret words"));
  CHECK_THAT(os::read_file(path), !Catch::Contains("secret words"));
}

TEST_CASE_METHOD(filled_catalog, "A commit is all or nothing, and snapshots never change") {
  const snapshot_ptr before = store->latest();
  CHECK_THROWS_WITH(store->commit({change::drop_table{id}, change::drop_schema{999}}),
                    Catch::Contains("was dropped"));
  CHECK(store->latest() == before);
  CHECK(table_in(catalog_store(path).latest(), "Sales"));

  // A load bound to the old table must not land in a new one of the same name.
  table_definition again = table_in(before, "Sales")->definition;
  again.id = id + 1;
  store->commit({change::drop_table{id}, change::create_table{again}});
  CHECK_THROWS_WITH(store->commit({change::add_segments{id}}), Catch::Contains("was dropped"));
  CHECK(table_in(before, "Sales")->rows == 7);
  CHECK(table_in(store->latest(), "Sales")->rows == 0);

  CHECK(store->purge(before->commit).empty());
  CHECK(store->listed().size() == 1);
  CHECK(store->purge(store->latest()->commit).size() == 1);
  CHECK(store->listed().empty());
}

TEST_CASE_METHOD(filled_catalog, "A catalog of a newer format is refused and left alone") {
  store.reset();
  sqlite::database(path).run_script("PRAGMA user_version = 99");
  const std::string before = os::read_file(path);
  CHECK_THROWS_WITH(catalog_store(path), Catch::Contains("format version 99"));
  CHECK((os::read_file(path) == before));
}
