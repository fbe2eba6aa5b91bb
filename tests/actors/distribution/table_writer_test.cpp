#include <catch2/catch.hpp>

#include "actors/distribution/table_writer.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/values.hpp"

using namespace sixty;
using namespace sixty::test;

TEST_CASE("Segments are full, have true statistics, and vanish unless they are kept") {
  const scratch_folder folder;
  const auto columns = columns_named({"n int"});
  auto table = std::make_unique<table_writer>([&](std::uint32_t ordinal) {
    return std::make_shared<parquet::segment_writer>(folder.path() / std::to_string(ordinal), 1, columns);
  });
  for (int first = 0; first < 1'200'000; first += 400'000) {
    auto builders = builders_for(types_of(columns));
    for (int n = first; n < first + 400'000; ++n) {
      builders[0].append(n % 1000 == 999 ? value() : value::of_exact(n - 5));
    }
    table->add(finish_batch(std::move(builders)));
  }
  table->seal();
  while (table->buffered_bytes() > 0) {
    const auto group = table->take_row_group();
    group.writer->append(group.batches);
    table->row_group_written(group.segment);
  }
  for (; const auto writer = table->take_segment_to_finish(); table->segment_finished()) writer->finish();
  REQUIRE(table->is_done());
  REQUIRE(table->writers().size() == 2);

  const segment first = table->writers()[0]->keep();
  table.reset();
  CHECK(first.rows == segment::max_rows);
  CHECK(first.file.bytes == fs::file_size(folder.path() / "0"));
  const column_summary summary = first.statistics_of(columns[0].id).value();
  CHECK(summary.nulls == 1048);
  CHECK(summary.least_value(layout::i32).exact == -5);
  CHECK(summary.greatest_value(layout::i32).exact == segment::max_rows - 6);
  CHECK(first.sketches.at(0).estimate() == Approx(segment::max_rows).epsilon(0.2));
  CHECK_FALSE(fs::exists(folder.path() / "1"));
}
