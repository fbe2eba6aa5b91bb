// Files as people, spreadsheets and other programs save them, into tables that exist.
#include <catch2/catch.hpp>

#include "actors/lib/text/decoders.hpp"
#include "messages/base/words.hpp"
#include "tests/support/file_rows.hpp"
#include "tests/support/values.hpp"
#include "tests/support/warehouse.hpp"

using namespace sixty;
using namespace sixty::test;
using namespace std::string_literals;
using Catch::Contains;

namespace {

std::vector<column_definition> amounts() { return columns_named({"id int", "v decimal(12,3)"}); }
std::vector<column_definition> texts() { return columns_named({"a nvarchar(30)", "b nvarchar(30)"}); }
std::vector<column_definition> days() { return columns_named({"id int", "day date"}); }

std::string widened(std::u16string_view text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(is_big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(is_big_endian ? unit : unit >> 8);
  }
  return bytes;
}

}  // namespace

TEST_CASE("A number that could be a thousand times another is read only where the file leaves no doubt") {
  for (const char* doubtful :
       {"id;v\n1;1.234\n2;2,5\n", "id;v\n1;2,5\n2;3,5\n3;1.234\n", "id;v\n1;1,234\n2;2.5\n",
        "id;v\n1;1.234\n2;7\n", "1|1.234\n2|2,5\n", "1;-1.234\n2;1\u00A0000,5\n"}) {
    CAPTURE(doubtful);
    CHECK_THAT(rows_of(doubtful, amounts()).at(0), Contains("--decimal"));
  }
  const std::string whole_numbers = "id;v\n1;1,234\n" + lines(998, [](int) { return "1;2"; });
  CHECK(rows_of(whole_numbers + "2;2,5\n", amounts()).at(0) == "1|1.234");
  const std::string far_down = lines(2000, [](int) { return "1;2,5"; }) + "2;1.234\n";
  CHECK_THAT(rows_of(far_down, amounts()).at(0), Contains("line 2001") && Contains("--decimal"));
  CHECK(rows_of(far_down, amounts(), {.values = {.decimals = decimal_mark::comma}}).back() == "2|1234.000");
  CHECK(rows_of("1;1.234\n", amounts(), {.values = {.decimals = decimal_mark::point}}) == words{"1|1.234"});
  CHECK(rows_of("1;1.234\n2;2.000,5\n", amounts()) == words{"1|1234.000", "2|2000.500"});
  CHECK(rows_of("1;1.234\n2;2.5\n", amounts()) == words{"1|1.234", "2|2.500"});
  CHECK(rows_of("1,\"1,234\"\n2,2.5\n", amounts()) == words{"1|1234.000", "2|2.500"});
  CHECK(rows_of("1,1.234\n", amounts()) == words{"1|1.234"});
}

TEST_CASE("A stray decimal comma does not make 1,234 a thousand times less") {
  CHECK_THAT(rows_of("1,\"1,234\"\n2,\"12,000\"\n3,\"2,5\"\n", amounts()).at(0), Contains("--decimal"));
  CHECK_THAT(rows_of("1|1,234\n2|2,5\n", amounts()).at(0), Contains("--decimal"));
  const std::string far_down = "1|2,5\n" + lines(50'000, [](int) { return "1|7"; }) + "2|1,234\n";
  CHECK_THAT(rows_of(far_down, amounts()).at(0), Contains("line 50002") && Contains("--decimal"));
  CHECK(rows_of(far_down + "3|0,25\n", amounts()).at(50'001) == "2|1.234");
  CHECK(rows_of("1;1,234\n2;2,5\n", amounts()).at(0) == "1|1.234");
  CHECK(rows_of("1,\"1,234\"\n2,\"2,5\"\n3,\"0,125\"\n4,\"7,25\"\n", amounts()).at(0) == "1|1.234");
}

TEST_CASE("Thousands and minus signs are read as each country writes them") {
  for (const std::string written : {"-1\u00A0250,5", "-1\u202F250,5", "-1 250,5", "-1'250.5", "\u22121250.5",
                                    "(1,250.50)", "1.250,50-"}) {
    CAPTURE(written);
    CHECK(rows_of("id;v\n1;" + written, amounts()) == words{"1|-1250.500"});
  }
  for (const std::string written : {"12 50", "1 2500", "1234 567", "0.123 456", "(-1)", "-1-", "()"}) {
    CAPTURE(written);
    CHECK_THAT(rows_of("id;v\n1;" + written, amounts()).at(0), Contains("is not a valid"));
  }
}

TEST_CASE("A file's other rows prove its date order, however far down they are") {
  CHECK(rows_of("1,05/03/2024\n2,13/03/2024\n", days()) == words{"1|2024-03-05", "2|2024-03-13"});
  CHECK(rows_of("1,05/03/2024\n2,3/13/2024\n", days()) == words{"1|2024-05-03", "2|2024-03-13"});
  const std::string early = "id,day\n" + lines(20'000, [](int) { return "1,02.01.2024"; });
  CHECK(rows_of(early + "2,13.01.2024\n", days()).at(0) == "1|2024-01-02");
  CHECK(rows_of(compressed("zstd", early + "2,01.13.2024\n"), days()).at(0) == "1|2024-02-01");
  for (const std::string& unproven :
       {early, "1,05/03/2024\n2,13/03/2024\n3,03/13/2024\n"s, "1,01/02/24\n2,31/02/24\n"s}) {
    CHECK_THAT(rows_of(unproven, days()).at(0), Contains("--date-order"));
  }
}

TEST_CASE("A line that looks like a header does not become a row unasked") {
  for (const std::string header :
       {"Customer,Town\nann,Oslo\n", "Kunde,Ort\nAnn,Oslo\n", "first_name,homeCity\nAnn,Oslo\n",
        "Widget,Maker\nbolt,Acme\n", "Who,Reach\nAnn,ann@example.org\n", "Who,Born\nAnn,1990\n"}) {
    CAPTURE(header);
    CHECK_THAT(rows_of(header, texts()).at(0), Contains("--skip 1 if it is a header, or --skip 0"));
    CHECK(rows_of(header, texts(), {.skip = 1}).size() == 1);
    CHECK(rows_of(header, texts(), {.skip = 0}).size() == 2);
    CHECK_THAT(rows_of("Report,\n\n" + header, texts()).at(0), Contains("--skip 3 if it is a header"));
  }
  for (const char* rows :
       {"Ann,Oslo\nBo,Paris\n", "ann,Oslo\nbo,Paris\n", "AA,Alder\nBB,Birch\n", "e,f\nc,d\n"}) {
    CHECK(rows_of(rows, texts()).size() == 2);
  }
  CHECK_THAT(rows_of("No,Amount\n1,2\n", amounts()).at(0), Contains("--skip 1"));
  CHECK_THAT(rows_of("Area,2023,2024\nNorth,5,7\n", columns_named({"a varchar(9)", "b int", "c int"})).at(0),
             Contains("--skip 1"));
}

TEST_CASE("Most of a line's fields have to look like names before it is taken for a header") {
  for (const char* header :
       {"Customers,Towns\nAnn,Oslo\nBob,Bergen\n", "CUSTNAME,CITYNAME\nANN,OSLO\n", "Buyer,Place\nAnn,Oslo\n",
        "Companies,Cities\nAcme,Oslo\n", "Name,Tipple\nAnn,Tea\n", "Nickname,Home Town\nAnn,Oslo\n",
        "Nickname,Hometown\nAnn,Oslo\n"}) {
    CAPTURE(header);
    CHECK_THAT(rows_of(header, texts()).at(0), Contains("--skip 1 if it is a header"));
  }
  for (const char* first : {"Ann,12 High Street", "Mexico City,Mexico", "Kansas City,Orange County",
                            "David,Georgetown", "USA,UK", "Ann,Rose Cottage"}) {
    CAPTURE(first);
    CHECK(rows_of(first + "\nBob,3 Mill Lane\nCy,4 Elm Road\n"s, texts()).size() == 3);
  }
  CHECK(rows_of("ann,manager\nbob,clerk\n", texts()).size() == 2);
  CHECK(rows_of("USA\nCanada\nMexico\nFrance\n", columns_named({"a varchar(9)"})).size() == 4);
  CHECK(rows_of("ann,2000,1950\nbob,12,700\ncy,14,300\n", columns_named({"a varchar(9)", "b int", "c int"}))
            .size() == 3);
  const std::string under_gap = "ann,\nCustomer,Town\nOslo,Norway\n";
  CHECK_THAT(rows_of(under_gap, texts()).at(0), Contains("--skip 0 if the lines above it are rows too"));
  CHECK(rows_of(under_gap, texts(), {.skip = 0}).size() == 3);
}

TEST_CASE("The line under a skipped header is a row") {
  CHECK(rows_of("a,b\nb,a\nx,y\n", texts(), {.skip = 1}) == words{"b|a", "x|y"});
  CHECK(rows_of("a,b\nx,y\nB,A\n", texts()) == words{"x|y", "B|A"});
  CHECK_THAT(rows_of("a,b\nx,y\nb,a\n", texts()).at(0), Contains("If it is a row, give --skip 1."));
  CHECK(rows_of("a,b\nx,y\nb,a\n", texts(), {.skip = 1}) == words{"x|y", "b|a"});
}

TEST_CASE("A spaced header is heeded though it is skipped or the delimiter is given") {
  CHECK(rows_of("Customer, Town\nann, \"Oslo, N\"\n", texts(), {.skip = 1}) == words{"ann|Oslo, N"});
  CHECK(rows_of("a, b\nann, \"Oslo, N\"\n", texts(), {.delimiter = ","}) == words{"ann|Oslo, N"});
  CHECK(rows_of("a,b\nann, Oslo\n", texts(), {.delimiter = ",", .skip = 1}) == words{"ann| Oslo"});
}

TEST_CASE("Columns that results leave unnamed go by position") {
  for (const char* header : {"\"\",\"\"", "a,\"\"", "\"\",b"}) {
    CHECK(rows_of(header + "\nx,y\n"s, texts()) == words{"x|y"});
  }
  CHECK(rows_of("\"\"\n5\n", columns_named({"n int"})) == words{"5"});
  CHECK(rows_of("\"\",\"\"\n\"x\",\"y\"\n", texts()) == words{"|", "x|y"});
  CHECK(rows_of("ann,\"\"\nbo,x\n", texts()) == words{"ann|", "bo|x"});
  CHECK_THAT(rows_of("b,\"\"\nx,y\n", texts()).at(0), Contains("Field 2 of its header has no name"));
  CHECK_THAT(rows_of("x,\"\"\nann,5\n", columns_named({"a varchar(9)", "n int"})).at(0),
             Contains("--skip 1"));
}

TEST_CASE("A header among the rows is an error whose advice keeps its order") {
  const std::string below = lines(15, [](int) { return "x,y"; }) + "b,a\n1,2\n";
  CHECK_THAT(rows_of(below, texts()).at(0), Contains("--skip 15 "));
  CHECK(rows_of(below, texts(), {.skip = 15}) == words{"2|1"});
  CHECK_THAT(rows_of("a,b\nx,y\na,b\nz,z\n", texts()).at(0), Contains("line 3 repeats the header"));
  CHECK_THAT(rows_of("id,v\n1,2\nid,v\n", amounts()).at(0), Contains("looks like a header"));
  CHECK_THAT(rows_of("sep=;\nid;w\n1;2\n", amounts()).at(0), Contains("use --skip 2,"));
  CHECK(rows_of("sep=;\nid;w\n1;2\n", amounts(), {.skip = 2}) == words{"1|2.000"});
}

TEST_CASE("A line of totals does not become a row unasked") {
  const auto columns = columns_named({"item nvarchar(20)", "n int"});
  for (const std::string label : {"Total", "GRAND TOTAL:", "Summe", "Total général", "Итого", "合计"}) {
    CAPTURE(label);
    const std::string text = "item,n\r\na,10\r\nb,25\r\n" + label + ",35\r\n,\r\n\r\n";
    CHECK_THAT(rows_of(text, columns).at(0), Contains("line 4") && Contains("--skip-last 1 "));
    CHECK(rows_of(text, columns, {.skip_last = 1}) == words{"a|10", "b|25"});
    CHECK(rows_of(text, columns, {.skip_last = 0}).size() == 3);
  }
  CHECK(rows_of("Shell,10\nEsso,25\nTotal,12\n", columns).size() == 3);
  const std::string large = lines(30'000, [](int) { return "abc,1"; }) + "Total,30000\nSource: stock,\n";
  for (const std::size_t chunk_size : {std::size_t{5000}, std::size_t{180'000}, mebibyte}) {
    CHECK_THAT(rows_of(large, columns, {}, chunk_size).at(0),
               Contains("line 30001") && Contains("--skip-last 2 "));
    CHECK(rows_of(large, columns, {.skip_last = 2}, chunk_size).size() == 30'000);
  }
  CHECK(rows_of("a,1\n", columns, {.skip_last = 5}).empty());
}

TEST_CASE("Totals are known by their sums, and not by a word or a gap") {
  const auto columns = columns_named({"item nvarchar(20)", "n decimal(9,1)", "note varchar(9)"});
  for (const std::string label : {"", "Total sales", "SOM"}) {
    CHECK_THAT(rows_of("N,10,a\nS,20,b\nE,5,c\n" + label + ",35,\n", columns).at(0),
               Contains("--skip-last 1 "));
  }
  for (const char* last : {"Colgate Total,4.5,", "Dim sum,4.5,", "SOM,17,", "Total Recall,6,", ",7,"}) {
    CAPTURE(last);
    CHECK(rows_of("N,10,a\nS,20,b\nE,5,c\n"s + last, columns).size() == 4);
  }
  CHECK(rows_of("Poor,1,a\nFair,2,b\nAverage,3,c\nGood,4,d\nExcellent,5,e\n", columns).size() == 5);
  CHECK(
      rows_of("a,10,a\nb,20,b\nLump sum,30,c\n" + lines(2000, [](int) { return "c,7,d"; }), columns).size() ==
      2003);
  CHECK_THAT(rows_of("a,10,a\nb,20,b\nNorth total,30,c\nc,4,d\nd,7,d\nSouth total,11,e\n", columns).at(0),
             Contains("line 3"));
}

TEST_CASE("A line of only delimiters is a row of NULLs in results, and an empty row in a spreadsheet") {
  CHECK(rows_of("id,v\n,\n1,2\n,\n", amounts()) == words{"NULL|NULL", "1|2.000", "NULL|NULL"});
  for (const int count : {2, 100'000}) {
    const std::string padded = "id,v\n1,\n" + lines(count, [](int) { return ","; });
    CHECK(rows_of(padded, amounts(), {}, 50'000) == words{"1|NULL"});
    CHECK(std::ssize(rows_of(padded + "\n", amounts(), {}, 50'000)) == count + 1);
    CHECK(std::ssize(rows_of(padded + "2,3\n", amounts(), {}, 50'000)) == count + 2);
  }
  CHECK(rows_of("id,v\n1,2\n,\nTotal,2\n", amounts(), {.skip_last = 1}).size() == 1);
  CHECK(rows_of("a,b\nx,y\n,\nz,z\n", columns_named({"a char(1)", "b char(1)", "c int"})).size() == 2);
  CHECK(rows_of("id,day\n1,13/03/2024\n,\n2,\n", days()).size() == 2);
  CHECK(rows_of("a,b\n1,x\n,\n,\n2,y\n,\n", texts()).size() == 2);
  CHECK(rows_of("a,b\n1,x\n,\n,\n2,y\n,\n\n", texts()).size() == 5);
  CHECK(rows_of("a,b\n , \n", texts()) == words{" | "});
  CHECK(rows_of("id,v\n,\n", amounts(), {.keeps_empty_rows = false}).empty());
  for (const char* saved :
       {"id,v\r\n,\r\n", "\"id\",\"v\"\n,\n", "id,v\n,", "id;v\n;\n", "Sales,\nid,v\n,\n"}) {
    CHECK(rows_of(saved, amounts()).empty());
    CHECK(rows_of(saved, amounts(), {.keeps_empty_rows = true}) == words{"NULL|NULL"});
  }
}

TEST_CASE("Quotes can be data, be escaped, or follow a space") {
  const std::string unquoted = "1\t\"Ann\" said\n2\t\"\n";
  CHECK_THAT(rows_of(unquoted, texts()).at(0), Contains("--quote none"));
  CHECK(rows_of(unquoted, texts(), {.quote = ""}) == words{"1|\"Ann\" said", "2|\""});
  CHECK(rows_of("1,'a,''b'\n", texts(), {.quote = "'"}) == words{"1|a,'b"});
  const std::string escaped =
      "1,\"say \\\"hi\\\",\nx\"\n2,\"c:\\\\\"\n3,c:\\d\n4,\"\"\n5,\"\\\"\"\n6,\"a\\b\"\n";
  CHECK_THAT(rows_of(escaped, texts()).at(0), Contains("--escape backslash"));
  for (const std::size_t chunk_size : {std::size_t{7}, mebibyte}) {
    CHECK(rows_of(escaped, texts(), {.escape = "\\"}, chunk_size) ==
          words{"1|say \"hi\",\nx", "2|c:\\", "3|c:\\d", "4|", "5|\"", "6|a\\b"});
  }
  CHECK(rows_of("a, b\n1, \"x, y\"\n2,\"z, w\"\n3,  v\n", texts()) == words{"1|x, y", "2|z, w", "3| v"});
}

TEST_CASE("A gzip member may start or end anywhere in a read") {
  const std::string plain = compressed("gzip", "2,b\n");
  // With every part that a header can have: an extra field, a name, a comment and a checksum.
  const std::string named =
      "\x1F\x8B\x08\x1E\0\0\0\0\0\3\2\0xypart-2.csv\0note\0\xCF\xC2"s + plain.substr(10);
  const std::string first = compressed("gzip", "1,a\n");
  const scratch_folder folder;
  for (std::size_t before = 0; before <= 2 * named.size(); ++before) {
    CAPTURE(before);
    const std::string filling(256 * kibibyte - first.size() - before, '\0');
    text::read_progress progress;
    text::source_ptr source = text::decompressed(
        text::open_file_source(folder.write("f", first + filling + named + named + plain), progress));
    CHECK(text::peek(source, 99) == "1,a\n2,b\n2,b\n2,b\n");
  }
}

TEST_CASE("zstd frames that hold no text are passed over") {
  const std::string skipped = "\x5A\x2A\x4D\x18\x02\0\0\0xy"s;
  CHECK(rows_of(skipped + compressed("zstd", "1,x\n") + skipped + compressed("zstd", "2,y\n") + skipped,
                texts()) == words{"1|x", "2|y"});
  CHECK_THAT(rows_of("BZh91AY&SY\xFF\xFF", texts()).at(0), Contains("Unpack it"));
}

TEST_CASE("UTF-16 with no mark is read in the byte order that it shows") {
  for (const bool is_big_endian : {false, true}) {
    for (const std::u16string first : {u"Zoë", u"一二"}) {
      const std::string text = widened(first + u",1\r\nBo,2\r\n", is_big_endian);
      CHECK_THAT(rows_of(text, texts()).at(0), Contains("--encoding utf-16"));
      CHECK(rows_of(text, texts(), {.encoding = "utf-16"}) ==
            words{first[0] == u'Z' ? "Zoë|1" : "一二|1", "Bo|2"});
      CHECK_THAT(rows_of(text, texts(), {.encoding = is_big_endian ? "utf-16le" : "utf-16be"}).at(0),
                 Contains("other byte order"));
    }
  }
  CHECK_THAT(rows_of("a,1\nb,2\n", texts(), {.encoding = "utf-16"}).at(0), Contains("--encoding utf-8"));
}
