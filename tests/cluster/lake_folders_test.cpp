// Folders as Spark, pandas and Delta Lake write them.
#include <catch2/catch.hpp>

#include "tests/support/other_engine.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

struct lake {
  std::string write(const std::string& name, std::string_view content) const {
    fs::create_directories((folder.path() / name).parent_path());
    return folder.write(name, content);
  }
  outcome load(const std::string& name, words flags = {}) const {
    flags.insert(flags.begin(), {"load", folder.path() / name, "--table", "t"});
    return running.run(flags);
  }
  words rows() { return running.rows("SELECT * FROM t ORDER BY id"); }

  warehouse running{"single"};
  scratch_folder folder;
  other_engine duck;
};

struct delta_table : lake {
  delta_table() {
    running.rows("CREATE TABLE t (id int, town varchar(20))");
    for (const int id : {1, 2, 3})
      write(fmt::format("d/town=A%20B/{}.parquet", id), duck.copy(fmt::format("SELECT {} id", id)));
    commit(0, R"({"protocol":{"minReaderVersion":1}})"
              "\n"
              R"({"metaData":{"schemaString":"{}","partitionColumns":["town"]}})"
              "\n" +
                  action("add", 1) + action("add", 2));
    commit(1, action("add", 3) + action("remove", 1) + action("add", 2) + action("remove", 2));
  }

  static std::string action(const std::string& kind, int id, const std::string& more = "") {
    return fmt::format(R"({{"{}":{{"path":"town=A%2520B/{}.parquet"{}}}}})"
                       "\n",
                       kind, id, more);
  }
  std::string commit(int version, const std::string& actions) const {
    return write(fmt::format("d/_delta_log/{:020}.json", version), actions);
  }
};

}  // namespace

TEST_CASE_METHOD(lake, "Folders' names give the columns that their files lack") {
  write("h/year=2023/town=A%2FB/a.parquet", duck.copy("SELECT 1 id, 'x' note"));
  write("h/year=2024/town=__HIVE_DEFAULT_PARTITION__/b.csv", "note,id\ny,2\n");
  write("h/year=2025/town=50%/c.csv", "3,z\n");
  write("h/year=2026/town=other/d.csv", "id,town,note\n4,own,w\n");
  write("h/other=1/Year=2027/town=other/e.csv", "5,1999,whole,v\n");
  running.rows(
      "CREATE TABLE t (id int, year int NOT NULL, town varchar(9) DEFAULT 'none', note char(1)) WITH "
      "(DISTRIBUTION = HASH(year))");
  REQUIRE(load("h").status == 0);
  CHECK(rows() == words{"1|2023|A/B|x", "2|2024|NULL|y", "3|2025|50%|z", "4|2026|own|w", "5|1999|whole|v"});

  write("u/year=2030/a.csv", "id,note\n1,u\n");
  REQUIRE(load("u", {"--mode", "upsert", "--key", "id"}).status == 0);
  CHECK(rows().at(0) == "1|2030|A/B|u");
  CHECK_THAT(load(write("year=soon/a.csv", "id\n6\n")).errors,
             Contains("gives 'soon' to the column 'year', which is int"));
  CHECK_THAT(load(write("year=/a.csv", "id\n6\n")).errors, Contains("NOT NULL"));
  REQUIRE(load(write("year=2024/a.csv", "6,1999,last,\n")).status == 0);
  CHECK(rows().at(5) == "6|1999|last|NULL");
  // A delimiter that ends each row is no field for the last column.
  REQUIRE(load(write("note=n/a.csv", "7,1999,here,\n")).status == 0);
  CHECK(rows().at(6) == "7|1999|here|n");
}

TEST_CASE_METHOD(lake, "A new table has the columns of its files' folders") {
  const std::string format = GENERATE("parquet", "csv");
  duck.run(
      fmt::format("COPY (SELECT range id, range * 2 twice, DATE '2024-02-28' + range::INT AS day, 'a b' || "
                  "range AS town FROM range(3)) "
                  "TO '{}' (FORMAT {}, PARTITION_BY (day, town))",
                  (folder.path() / "h").string(), format));
  CHECK_THAT(load("h", {"--create"}).output, Contains("[day] date,\n  [town] varchar(50)"));
  CHECK(rows() == words{"0|0|2024-02-28|a b0", "1|2|2024-02-29|a b1", "2|4|2024-03-01|a b2"});
}

TEST_CASE_METHOD(delta_table, "Only a Delta table's current files are loaded") {
  REQUIRE(load(GENERATE("d", "d/town=A%20B", "d/*/*.parquet")).status == 0);
  CHECK(rows() == words{"2|A B", "3|A B"});
  CHECK_THAT(load("d/town=A%20B/1.parquet").errors, Contains("none of these files as current"));
  running.rows(fmt::format("TRUNCATE TABLE t; COPY INTO t (id) FROM '{}/d' WITH (FILE_TYPE = 'PARQUET')",
                           folder.path().string()));
  CHECK(rows() == words{"2|NULL", "3|NULL"});
}

TEST_CASE_METHOD(delta_table, "A Delta table's log is read from its last whole checkpoint") {
  fs::remove(commit(0, ""));
  CHECK_THAT(load("d").errors, Contains("neither version 0 nor a checkpoint"));
  write(fmt::format("d/_delta_log/{:020}.checkpoint.parquet", 1),
        duck.copy("SELECT {minReaderVersion: 1} AS protocol UNION ALL BY NAME SELECT {schemaString: '{}', "
                  "partitionColumns: ['town']} AS metaData "
                  "UNION ALL BY NAME SELECT {path: 'town=A%2520B/' || range || '.parquet', deletionVector: "
                  "NULL::INT} AS add FROM range(2, 4) "
                  "UNION ALL BY NAME SELECT {path: 'town=A%2520B/2.parquet'} AS remove"));
  write(fmt::format("d/_delta_log/{:020}.checkpoint.{:010}.{:010}.parquet", 2, 1, 2), "one of two parts");
  commit(2, action("remove", 3));
  REQUIRE(load("d").status == 0);
  CHECK(rows() == words{"2|A B"});
}

TEST_CASE_METHOD(delta_table, "A table whose rows are not just those of its files is refused by name") {
  const auto [actions, complaint] = GENERATE(table<std::string, std::string>(
      {{action("add", 2, R"(,"deletionVector":{})"), "deletion vectors"},
       {action("add", 9), "9.parquet is missing"},
       {R"({"add":{"path":"s3://elsewhere/a.parquet"}})", "files outside its folder"},
       {R"({"add":{"path":"xy/a.parquet"}})", "partitions that its folders do not name"},
       {R"({"metaData":{"schemaString":"delta.columnMapping.physicalName"}})", "column mapping"},
       {R"({"protocol":{"minReaderVersion":3,"readerFeatures":["unheardOf"]}})", "unheardOf"},
       {R"({"add":{"path":"town=a/_b.parquet"}})", "names that start with _"},
       {std::string(100'000, '['), "nested over 100 deep"},
       {R"({"add":{"pa)", "log is damaged"}}));
  commit(2, actions);
  CHECK_THAT(load("d").errors, Contains("Delta table") && Contains(complaint));
  CHECK(rows().empty());
}

TEST_CASE_METHOD(delta_table, "The folders of Iceberg's and Hudi's tables are refused by name") {
  for (const std::string name :
       {"i/data/x/a.parquet", "i/metadata/v1.metadata.json", "u/a.parquet", "u/.hoodie/hoodie.properties"})
    write(name, "");
  CHECK_THAT(load("i/data").errors, Contains("an Iceberg table"));
  CHECK_THAT(load("u").errors, Contains("a Hudi table"));
}

TEST_CASE("COPY INTO reads no Delta log outside the folders that a login may use") {
  const scratch_folder folder;
  for (const char* each : {"open/d", "closed"}) fs::create_directories(folder.path() / each);
  folder.write("open/d/a.parquet", "");
  folder.write(fmt::format("closed/{:020}.json", 0),
               R"({"protocol":{"minReaderVersion":3,"readerFeatures":["secret"]}})"
               "\n"
               R"({"metaData":{"schemaString":""}})");
  fs::create_directory_symlink(folder.path() / "closed", folder.path() / "open/d/_delta_log");
  warehouse running("single", {fmt::format("copy.import_folders=[\"{}/open\"]", folder.path().string())});
  running.rows("CREATE TABLE t (id int)");
  const words copy{
      "sql", "-q",
      fmt::format("COPY INTO t FROM '{}/open/d' WITH (FILE_TYPE = 'PARQUET')", folder.path().string())};
  CHECK_THAT(running.run(copy).errors, Contains("secret"));
  CHECK_THAT(running.run_as("sa", sa_password, copy).errors,
             Contains("import_folders") && !Contains("secret"));
}
