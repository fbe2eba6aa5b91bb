// APPROX_COUNT_DISTINCT's sketches, of values and of other sketches.
#include <bit>

#include <xxhash.h>

#include "actors/lib/exec/accumulator.hpp"
#include "actors/lib/exec/group_totals.hpp"
#include "actors/lib/values/cardinality_sketch.hpp"
#include "actors/lib/values/hash.hpp"

namespace sixty::exec {
namespace {

using vectors::column;

/// Equal integers hash alike in every layout.
std::uint64_t hash_of(int128 number) {
  const auto low = static_cast<std::int64_t>(number);
  return values::hash_integer(low == number ? low
                                            : static_cast<std::int64_t>(values::combine_hashes(
                                                  static_cast<std::uint64_t>(number >> 64), low)));
}

class sketches final : public accumulator {
 public:
  explicit sketches(const call_site& site) : site_(site) {}

  void clear() override {
    groups_.clear();
    held_ = 0;
  }

  void add(vectors::chunk& input, const grouping& rows) override {
    groups_.resize(rows.groups);
    const column given = input.flat(site_.call.arguments[0]);
    const auto for_rows = [&](const auto& take) {
      for (std::size_t row = 0; row < rows.rows; ++row) {
        if (given.nulls != nullptr && given.nulls[row] != 0) continue;
        values::cardinality_sketch& own = groups_[rows.ids[row]];
        held_ -= own.memory();
        take(own, row);
        held_ += own.memory();
      }
    };
    if (site_.call.function == aggregate_function::merge_sketches) {
      for_rows([texts = given.as<std::string_view>()](auto& own, std::size_t row) { own.merge(texts[row]); });
    } else if (given.held == layout::bytes) {
      for_rows([texts = given.as<std::string_view>()](auto& own, std::size_t row) {
        own.add(XXH3_64bits(texts[row].data(), texts[row].size()));
      });
    } else if (vectors::holds_integers(given.held)) {
      vectors::with_integer_type(given.held, [&]<class T>(T) {
        for_rows([numbers = given.as<T>()](auto& own, std::size_t row) { own.add(hash_of(numbers[row])); });
      });
    } else {
      // Adding 0 makes the two zeros one.
      const auto* reals = as_doubles(given, rows.rows, site_.argument_type(0), converted_).as<double>();
      for_rows([reals](auto& own, std::size_t row) {
        own.add(hash_of(std::bit_cast<std::int64_t>(reals[row] + 0.0)));
      });
    }
  }

  void finish(std::size_t groups) override { groups_.resize(groups); }

  std::size_t showable(std::size_t first, std::size_t count) const override {
    std::size_t shown = 0;
    for (std::size_t bytes = 0; shown < count && bytes < mebibyte;)
      bytes += groups_[first + shown++].memory();
    return shown;
  }

  column show(std::size_t first, std::size_t count) override {
    std::size_t bytes = 0;
    auto* texts = vectors::array_in<std::string_view>(shown_.values, count);
    for (std::size_t i = 0; i < count; ++i) bytes += (texts[i] = groups_[first + i].bytes()).size();
    // A copy, since a column needs slack.
    char* to = vectors::array_in<char>(converted_, bytes + 1);
    for (std::string_view& each : std::span(texts, count)) {
      std::ranges::copy(each, to);
      each = {std::exchange(to, to + each.size()), each.size()};
    }
    return {.held = layout::bytes, .values = texts};
  }

  std::size_t memory() const override { return memory_of(groups_) + held_; }

 private:
  call_site site_;
  std::vector<values::cardinality_sketch> groups_;
  std::size_t held_ = 0;
  byte_buffer converted_;
  vectors::column_buffer shown_;
};

}  // namespace

accumulator_ptr make_sketches(const call_site& site) { return std::make_unique<sketches>(site); }

}  // namespace sixty::exec
