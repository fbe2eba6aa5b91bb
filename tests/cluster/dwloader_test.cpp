#include <catch2/catch.hpp>

#include "messages/base/words.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

class loading {
 public:
  explicit loading(const std::string& columns) { running.rows(fmt::format("CREATE TABLE t ({})", columns)); }

  outcome run(std::string_view text, words flags) {
    flags.insert(flags.begin(), {"dwloader", "-U", "sa", "-P", "x", "-T", "warehouse..t", "-M", "reload",
                                 "-R", rejects, "-i", running.scratch.write("in.txt", text)});
    return running.run(flags);
  }

  /// Or the error.
  words rows(std::string_view text, words flags = {}) {
    const outcome done = run(text, std::move(flags));
    return done.status == 0 ? running.rows("SELECT * FROM t ORDER BY 1") : words{done.errors};
  }

  warehouse running{"single", {with_deltas}};
  std::string rejects = running.scratch.path() / "rejects";
};

}  // namespace

TEST_CASE("dwloader cuts rows and fields as its flags say") {
  loading into("id int, a varchar(9), b varchar(9)");
  CHECK(into.rows("1|\"x\"|two\nlines\r\n2|| y \r\n") == words{"1|\"x\"|two\nlines", "2|| y "});
  CHECK(into.rows("h\n1|| \n2|a | b\n", {"-fh", "1", "-E", "-c"}) == words{"1|NULL|", "2|a|b"});
  CHECK(into.rows("1,<>a,#<>,b#2,c,d#", {"-t", "','", "-r", "0x23", "-s", "<>"}) ==
        words{"1|a,#|b", "2|c|d"});
  CHECK(into.rows(" 1é bb\r\n22cccd\r\n",
                  {"-w", into.running.scratch.write("widths", "id=2\r\na=3\r\nb=1\r\n")}) ==
        words{"1|é b|b", "22|ccc|d"});
  CHECK(into.rows("1\ta\t\n",
                  {"-f", into.running.scratch.write("flags", "t=\\t\r\nr=\\n\r\nE\r\nM=append\r\n")}) ==
        words{"1|a|NULL"});
  CHECK_FALSE(fs::exists(into.rejects));
  CHECK_THAT(into.rows("").at(0), Contains("-se"));
  CHECK_THAT(into.rows("1|a|b", {"-W"}).at(0), Contains("-W"));
  CHECK(into.run("1|a|b", {"-x"}).status == 2);
  CHECK(process({fs::path(program()).replace_filename("dwloader"), "-h"})
            .finish()
            .output.starts_with("Usage: dwloader"));
}

TEST_CASE("dwloader converts by its own rules") {
  loading into("n int, flag bit, m money, d decimal(5,0), day date, at datetime");
  CHECK(into.rows("-2.9|7|$1.34455|2.5|04/03/2010|2010-03-04 20:10\n|||1||\n") ==
        words{"-2|1|1.3446|3|2010-03-04|2010-03-04 20:10:00.000",
              "0|0|0.0000|1|1900-01-01|1900-01-01 00:00:00.000"});
  CHECK(into.rows("1|TRUE|0|0|03042010|2010-04-03\n",
                  {"-D", "MM/dd/yyyy", "-dt", into.running.scratch.write("dates", "AT=ydm")}) ==
        words{"1|1|0.0000|0|2010-03-04|2010-03-04 00:00:00.000"});
  CHECK_THAT(into.rows("1|1|1|1|2010-03-04|2010-03-04 20:10:35.1234\n").at(0), Contains("has a fraction"));
  CHECK_THAT(into.rows("1|1|1||2010-03-04|\n").at(0), Contains("column d"));
}

TEST_CASE("dwloader stops at its reject threshold, with nothing loaded") {
  loading into("n int, m int");
  const std::string text = lines(100, [](int i) { return i < 3 ? "x|1" : "1|1"; });
  CHECK(into.run(text, {"-rv", "2"}).status == 1);
  CHECK(into.run(text, {"-rt", "percentage", "-rv", "10", "-rs", "20"}).status == 1);
  CHECK(into.running.rows("SELECT COUNT(*) FROM t") == words{"0"});
  CHECK(into.rows(text, {"-rt", "percentage", "-rv", "10", "-rs", "30"}).size() == 97);
  CHECK(into.rows(text, {"-rv", "3"}).size() == 97);
  CHECK(std::ranges::count(os::read_file(into.rejects), '\n') == 4);
}
