// Writes at least the given number of bytes of rows shaped like TPC-H's lineitem to standard output.
// The same size always gives the same rows.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "messages/values/hash.hpp"

namespace {

class generator {
 public:
  explicit generator(std::uint64_t bytes) : parts_(std::max<std::uint64_t>(bytes / 3800, 200)) {
    using namespace std::chrono;
    for (int day = 0; day < 2600; ++day) {
      const year_month_day date(sys_days(1992y / January / 1) + days(day));
      dates_.push_back(fmt::format("{}-{:02}-{:02}", static_cast<int>(date.year()),
                                   static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())));
    }
    // Comments are cut from one long text, at any letter, so nearly all of them differ.
    constexpr std::array words{"the",      "pallets", "arrive",   "late",    "careful",  "drivers", "wait",
                               "beside",   "sealed",  "crates",   "quickly", "invoices", "above",   "urgent",
                               "orders",   "rest",    "among",    "spare",   "parcels",  "slowly",  "final",
                               "accounts", "settle",  "after",    "regular", "freight",  "moves",   "toward",
                               "quiet",    "depots",  "pending,", "boldly."};
    while (text_.size() < 4'000'000) text_.append(words.at(below(words.size()))).append(" ");
  }

  void add_order(fmt::memory_buffer& out) {
    constexpr std::array instructions{"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"};
    constexpr std::array modes{"REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"};
    constexpr std::uint64_t today = 1263;
    ++orders_;
    const std::uint64_t order = orders_ / 8 * 32 + orders_ % 8;
    const std::uint64_t ordered = below(2406);
    for (std::uint64_t line = 1, lines = 1 + below(7); line <= lines; ++line) {
      const std::uint64_t part = 1 + below(parts_);
      const std::uint64_t quantity = 1 + below(50);
      const std::uint64_t cents = quantity * (90'000 + part / 10 % 20'001 + 100 * (part % 1000));
      const std::uint64_t shipped = ordered + 1 + below(121);
      const std::uint64_t received = shipped + 1 + below(30);
      const std::array drawn{1 + below(parts_ / 20),
                             below(11),
                             below(9),
                             below(2),
                             ordered + 30 + below(61),
                             below(instructions.size()),
                             below(modes.size()),
                             below(text_.size() - 64),
                             10 + below(34)};
      fmt::format_to(std::back_inserter(out),
                     FMT_COMPILE("{}|{}|{}|{}|{}|{}.{:02}|0.{:02}|0.{:02}|{}|{}|{}|{}|{}|{}|{}|{}\n"), order,
                     part, drawn[0], line, quantity, cents / 100, cents % 100, drawn[1], drawn[2],
                     received > today ? 'N' : "RA"[drawn[3]], shipped > today ? 'O' : 'F', dates_[shipped],
                     dates_[drawn[4]], dates_[received], instructions.at(drawn[5]), modes.at(drawn[6]),
                     std::string_view(text_).substr(drawn[7], drawn[8]));
    }
  }

 private:
  std::uint64_t below(std::uint64_t bound) { return (sixty::hash_integer(++draws_) >> 32) * bound >> 32; }

  std::uint64_t parts_;
  std::int64_t draws_ = 0;
  std::uint64_t orders_ = 0;
  std::vector<std::string> dates_;
  std::string text_;
};

}  // namespace

int main(int count, char** arguments) {
  const std::uint64_t wanted = count == 2 ? std::strtoull(arguments[1], nullptr, 10) : 0;
  if (wanted == 0) {
    std::fputs("Usage: lineitem BYTES\n", stderr);
    return 2;
  }
  generator rows(wanted);
  fmt::memory_buffer out;
  for (std::uint64_t written = 0; written < wanted; written += out.size()) {
    out.clear();
    while (out.size() < 1 << 20 && written + out.size() < wanted) rows.add_order(out);
    if (std::fwrite(out.data(), 1, out.size(), stdout) != out.size()) return 1;
  }
  return std::fflush(stdout) == 0 ? 0 : 1;
}
