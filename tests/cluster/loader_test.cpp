#include <catch2/catch.hpp>

#include "messages/base/words.hpp"
#include "tests/support/values.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

TEST_CASE("Random sorted files load alike under any chunk size and read order, from a file or a pipe") {
  const int seed = GENERATE(1, 2, 3);
  dice roll(seed);
  warehouse running("threads",
                    {"warehouse.distributions=8",
                     fmt::format("loader.chunk_size={}", std::array{300, 5000, 90'000}.at(seed - 1))});
  running.rows("CREATE TABLE t (k int, line int, note varchar(99)) WITH (DISTRIBUTION = HASH(k))");
  std::string text = "\xEF\xBB\xBFk,line,note\n";
  words expected;
  words bad_lines;
  for (int line = 2, key = 0; line < 6000; key += roll.one_in(400) ? 1 : 0) {
    // Some hold what would pass for rows if a reader began inside them.
    const std::string note = roll.pick({"a", "b,\"", "\n7,7,x\n8,8,y", "\n\"", "\r\n"});
    const bool is_bad = roll.one_in(500);
    text += fmt::format("{},{}{},\"{}\"\n", roll.one_in(50) ? roll.below(99) : key, line, is_bad ? "?" : "",
                        replace_all(note, "\"", "\"\""));
    (is_bad ? bad_lines : expected)
        .push_back(is_bad ? std::to_string(line) : fmt::format("{}|{}", line, note));
    line += 1 + static_cast<int>(std::ranges::count(note, '\n'));
  }
  const std::string rejects = running.scratch.path() / "rejects";
  for (const auto& [path, order] : {std::pair("file", "spread"), {"file", "sequential"}, {"-", "spread"}}) {
    CAPTURE(seed, path, order);
    const auto load = [&, path = std::string(path), order = order](const std::string& tolerated) {
      const auto loader = running.launch({"load", path == "-" ? path : running.scratch.write(path, text),
                                          "--table", "t", "--read", order, "--mode", "reload",
                                          "--max-rejects", tolerated, "--rejects", rejects});
      if (path == "-") attempt([&] { loader->feed(text); });
      return loader->finish();
    };
    CHECK_THAT(load("0").errors, Contains(fmt::format("line {}, field 2", bad_lines.at(0))));
    CHECK_THAT(load("99").output, Contains(fmt::format("rejected {}.", bad_lines.size())));
    CHECK((running.rows("SELECT line, note FROM t ORDER BY line") == expected));
    for (const auto& line : bad_lines) {
      CHECK_THAT(os::read_file(rejects), Contains(fmt::format(",{},line,", line)));
    }
  }
}

TEST_CASE("Spread reading feeds many distributions while the first of a sorted file's are still full") {
  warehouse running("single", {"loader.chunk_size=16KiB", "distribution.mailbox_limit=16KiB",
                               "distribution.write_limit=1KiB"});
  running.rows("CREATE TABLE t (k int, pad varchar(99)) WITH (DISTRIBUTION = HASH(k))");
  const std::string sorted = running.scratch.write(
      "sorted", lines(80'000, [](int i) { return fmt::format("{},{:90}", i / 2000, 'x'); }));
  const auto loader = running.launch({"load", sorted, "--table", "t"});
  wait_until("twenty distributions have rows", [&] {
    return std::ranges::count_if(running.metrics("distribution"),
                                 [](const auto& each) { return each.peak_queued_bytes > 0; }) >= 20;
  });
  CHECK_FALSE(loader->has_ended());
}

TEST_CASE("Rejected rows can be mended and loaded, under the same flags or none") {
  warehouse running("single");
  running.rows("CREATE TABLE t (id int, name varchar(9), price decimal(9,3), day date)");
  const std::string rejects = running.scratch.path() / "bad.csv";
  const words flags{"--delimiter", ";",      "--decimal", ",",          "--date-order",
                    "dmy",         "--null", "-",         "--encoding", "latin1"};
  words tolerant = flags;
  tolerant.insert(tolerant.end(), {"--max-rejects", "2", "--rejects", rejects});
  const std::string text = "day;id;name;price\n01/02/2024;x1;=caf\xE9;1.250\n-;2;b;2,5\n-;3\n";
  CHECK_THAT(running.load("t", text + "-;4\n", tolerant).errors,
             Contains("More rows were rejected than --max-rejects allows, which is 2"));
  CHECK_THAT(running.load("t", "-;1;a;1\n-;2;\"b;2\n-;3;c;3\n", tolerant).errors,
             Contains("a quote is never closed"));
  CHECK_THAT(running.load("t", text, tolerant).output, Contains("Loaded 1 row") && Contains("rejected 2"));
  const std::string written = os::read_file(rejects);
  CHECK_THAT(written,
             Contains("rows.csv,2,id,Because 'x1' is not a valid int,x1,'=café,1250.000,2024-02-01\n") &&
                 Contains("rows.csv,4,,"));
  CHECK_THAT(running.load("t", replace_all(written, ",x1,", ",1,"), flags).errors, Contains("line 3"));
  running.fill("t", replace_all(replace_all(written, ",x1,", ",1,"), ",-,3", ",3,,,"), flags);
  CHECK(running.rows("SELECT * FROM t ORDER BY id") ==
        words{"1|=café|1250.000|2024-02-01", "2|b|2.500|NULL", "3|NULL|NULL|NULL"});
  CHECK_THAT(running.run({"load", rejects, "--table", "t", "--rejects", rejects}).errors,
             Contains("need another file"));
}

TEST_CASE("A load takes folders and patterns, is applied once under an id, and names crowded distributions") {
  warehouse running("threads");
  running.rows("CREATE TABLE t (k int) WITH (DISTRIBUTION = HASH(k))");
  fs::create_directories(running.scratch.path() / "in/deep");
  for (const char* name : {"in/a.csv", "in/deep/b.csv", "in/_SUCCESS", "in/c.txt"}) {
    running.scratch.write(name, lines(1000, [](int) { return "7"; }));
  }
  const std::string folder = running.scratch.path() / "in";
  CHECK_THAT(running.run({"load", folder, "--table", "t", "--id", "monday"}).output,
             Contains("Loaded 3,000 rows") && Contains("The values of k crowd 1 distribution: "));
  REQUIRE(running.run({"stop"}).status == 0);
  running.start("threads");
  const outcome again = running.run({"load", folder, "--table", "t", "--id", "monday"});
  CHECK((again.status == 0 && again.output.find("applied") != std::string::npos));
  CHECK(running.rows("SELECT COUNT(*) FROM t") == words{"3000"});
  CHECK_THAT(running.run({"load", folder + "/*.csv", "--table", "t", "--mode", "reload"}).output,
             Contains("Loaded 1,000 rows"));
  CHECK(running.load("t", "x\n", {"--mode", "reload"}).status == 1);
  CHECK(running.rows("SELECT COUNT(*) FROM t") == words{"1000"});
}

TEST_CASE("A header that has numbers or dates in it is never taken for a row unasked") {
  warehouse running("threads");
  for (const std::string header :
       {"name,2024,2025,2026", "name,2024-01-31,2024-02-29,2024-03-31", ",1,2,3", "name,total,7,2024"}) {
    CAPTURE(header);
    const std::string text = header + "\nAda,10,1950,7\nBo,30,40,5\nCy,50,60,1\n";
    CHECK_THAT(running.load("t", text, {"--create"}).errors, Contains("--skip 1 if it is a header"));
    CHECK_THAT(running.load("t", "Sales,,,\n\n" + text, {"--create"}).errors,
               Contains("--skip 3 if it is a header, or --skip 2"));
  }
  const std::string years = "name,2024,2025\nAda,10,20\nBo,30,40\n";
  running.load("named", years, {"--create", "--skip", "1"});
  running.load("named", years);
  CHECK(running.rows("SELECT SUM([2024]), SUM([2025]) FROM named") == words{"80|120"});
  running.load("unnamed", years, {"--create", "--skip", "0"});
  CHECK(running.rows("SELECT SUM(column2) FROM unnamed") == words{"2064"});
  running.load("titled", "Sales\n\nname,n\nAda,1\nBo,2\n", {"--create", "--skip", "2"});
  CHECK(running.rows("SELECT SUM(n) FROM titled") == words{"3"});
  running.load("plain", "Ada,2024,NA\nBo,1999,4\n", {"--create", "--null", "NA"});
  CHECK(running.rows("SELECT SUM(column2), SUM(column3) FROM plain") == words{"4023|4"});

  running.rows("CREATE TABLE other (name varchar(9), before int, after int)");
  CHECK_THAT(running.load("other", years).errors, Contains("Its header names '2024'"));
}

TEST_CASE("Money loads with a currency sign and thousands separators") {
  warehouse running("threads");
  running.rows("CREATE TABLE t (n int, paid money)");
  running.load("t", "1|$1,234.50\n2|-$2,000,000\n3|€7\n");
  CHECK(running.rows("SELECT paid FROM t ORDER BY n") == words{"1234.5000", "-2000000.0000", "7.0000"});
  CHECK_THAT(running.load("t", "4|€1,234\n").errors, Contains("--decimal"));
  CHECK_THAT(running.load("t", "4|1$2\n").errors, Contains("not a valid money"));
}

TEST_CASE("A load with --create makes a table that loses nothing of the file, or no table at all") {
  warehouse running("threads");
  const outcome made =
      running.load("t",
                   "Report\nId;Zip;Price;Day;At;Ok;Big;Name;\n1;01234;1,50;03/04/2024;2024-01-02 "
                   "10:00:00.12;true;12345678901234567890;Zoë;\n2;99999;12;13/04/2024;;FALSE;1;;\n",
                   {"--create"});
  CHECK_THAT(
      made.output,
      Contains(
          "[Id] int,\n  [Zip] varchar(50),\n  [Price] decimal(18,2),\n  [Day] date,\n  [At] datetime2(3),\n  "
          "[Ok] bit,\n  [Big] decimal(38,0),\n  [Name] nvarchar(50)\n) WITH (DISTRIBUTION = ROUND_ROBIN)"));
  CHECK(running.rows("SELECT * FROM t WHERE id = 1") ==
        words{"1|01234|1.50|2024-04-03|2024-01-02 10:00:00.120|1|12345678901234567890|Zoë"});
  CHECK_THAT(
      running.load("even", lines(200'000, [](int i) { return fmt::format("{},{}", i % 3, i); }), {"--create"})
          .output,
      Contains("HASH([column2])") && Contains("200,000 rows"));
  CHECK_THAT(running.load("u", "d\n03/04/2024\n", {"--create"}).errors, Contains("--date-order"));
  CHECK_THAT(running.load("u", "a;n\nx;1,234\n", {"--create"}).errors, Contains("--decimal"));
  CHECK_THAT(running.load("u", "a,b\n1,2\n3,4\n5\n", {"--create"}).errors, Contains("line 4"));
  CHECK(running.rows("SELECT OBJECT_ID('u')") == words{"NULL"});
}
