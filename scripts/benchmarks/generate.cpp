// Writes one table of a schema derived from TPC-H to standard output, with | between its fields. The tables
// have TPC-H's sizes, keys and ranges of values, but not dbgen's rows. The same scale always gives the same
// rows.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "actors/lib/values/hash.hpp"
#include "messages/base/words.hpp"

namespace {

using number = std::uint64_t;
using word_list = std::vector<std::string_view>;

word_list list(std::string_view text) { return sixty::split(text, ','); }

const word_list regions = list("AFRICA,AMERICA,ASIA,EUROPE,MIDDLE EAST");
const word_list nations = list(
    "ALGERIA|0,ARGENTINA|1,BRAZIL|1,CANADA|1,EGYPT|4,ETHIOPIA|0,FRANCE|3,GERMANY|3,INDIA|2,INDONESIA|2,IRAN|"
    "4,"
    "IRAQ|4,JAPAN|2,JORDAN|4,KENYA|0,MOROCCO|0,MOZAMBIQUE|0,PERU|1,CHINA|2,ROMANIA|3,SAUDI "
    "ARABIA|4,VIETNAM|2,"
    "RUSSIA|3,UNITED KINGDOM|3,UNITED STATES|1");
const word_list shades = list("pale,dark,dusty,bright");
const word_list colours = list(
    "amber,azure,beige,black,blue,brown,coral,cream,forest,gold,green,grey,ivory,khaki,lemon,lilac,navy,"
    "olive,"
    "peach,plum,red,rose,sand");
const word_list grades = list("STANDARD,SMALL,MEDIUM,LARGE,ECONOMY,PROMO");
const word_list finishes = list("ANODIZED,BURNISHED,PLATED,POLISHED,BRUSHED");
const word_list metals = list("TIN,NICKEL,BRASS,STEEL,COPPER");
const word_list sizes = list("SM,LG,MED,JUMBO,WRAP");
const word_list containers = list("CASE,BOX,BAG,JAR,PKG,PACK,CAN,DRUM");
const word_list segments = list("AUTOMOBILE,BUILDING,FURNITURE,MACHINERY,HOUSEHOLD");
const word_list priorities = list("1-URGENT,2-HIGH,3-MEDIUM,4-NOT SPECIFIED,5-LOW");
const word_list instructions = list("DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN");
const word_list modes = list("REG AIR,AIR,RAIL,SHIP,TRUCK,MAIL,FOB");
const word_list prose = list(
    "the,pallets,arrive,late,careful,drivers,wait,beside,sealed,crates,quickly,invoices,above,urgent,orders,"
    "rest,"
    "among,special,parcels,slowly,final,accounts,settle,after,regular,freight,moves,toward,quiet,requests,"
    "pending;,boldly.");

class generator {
 public:
  explicit generator(double scale) : suppliers_(std::max(static_cast<number>(scale * 10'000), number{4})) {
    using namespace std::chrono;
    for (int day = 0; day < 2600; ++day) {
      const year_month_day date(sys_days(1992y / January / 1) + days(day));
      dates_.push_back(fmt::format("{}-{:02}-{:02}", static_cast<int>(date.year()),
                                   static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day())));
    }
    // Comments are cut from one long text, at any letter, so nearly all of them differ.
    while (text_.size() < 4'000'000) text_.append(any(prose)).append(" ");
  }

  /// False if there is no such table, or the output cannot be written.
  bool write(std::string_view table) {
    const std::map<std::string_view, std::pair<number, void (generator::*)(number)>> tables{
        {"region", {regions.size(), &generator::region}},
        {"nation", {nations.size(), &generator::nation}},
        {"supplier", {suppliers_, &generator::supplier}},
        {"customer", {15 * suppliers_, &generator::customer}},
        {"part", {20 * suppliers_, &generator::part}},
        {"partsupp", {20 * suppliers_, &generator::offers}},
        {"orders", {150 * suppliers_, &generator::order<false>}},
        {"lineitem", {150 * suppliers_, &generator::order<true>}},
        {"sorted_trips", {1000 * suppliers_, &generator::trip<true>}},
        {"shuffled_trips", {1000 * suppliers_, &generator::trip<false>}}};
    if (!tables.contains(table)) return false;
    const auto [count, add] = tables.at(table);
    const auto salt =
        static_cast<std::int64_t>(table == "lineitem" || table == "orders" ? 0 : table.size() + table[0])
        << 48;
    for (number key = 1; key <= count; ++key) {
      // An order and its lines draw the same numbers, though they are written by two runs.
      draws_ = salt + static_cast<std::int64_t>(key) * 256;
      (this->*add)(key);
      if (out_.size() < 1 << 20 && key < count) continue;
      if (std::fwrite(out_.data(), 1, out_.size(), stdout) != out_.size()) return false;
      out_.clear();
    }
    return std::fflush(stdout) == 0;
  }

 private:
  number below(number bound) { return (sixty::values::hash_integer(++draws_) >> 32) * bound >> 32; }
  number between(number least, number most) { return least + below(most - least + 1); }
  std::string_view any(const word_list& words) { return words[below(words.size())]; }

  std::string_view comment(number shortest, number longest) {
    const number start = below(text_.size() - longest);
    return std::string_view(text_).substr(start, between(shortest, longest));
  }

  /// Braces draw the fields in order, which a call's arguments would not.
  template <class... Fields>
  void add_row(const std::tuple<Fields...>& row) {
    std::apply(
        [&](const auto&... field) { (fmt::format_to(fmt::appender(out_), FMT_COMPILE("{}|"), field), ...); },
        row);
    out_[out_.size() - 1] = '\n';
  }

  static std::string money(number cents) {
    return fmt::format(FMT_COMPILE("{}.{:02}"), cents / 100, cents % 100);
  }
  static number price_of(number part) { return 90'000 + part / 10 % 20'001 + 100 * (part % 1000); }
  number supplier_of(number part, number which) const {
    return (part + which * (suppliers_ / 4)) % suppliers_ + 1;
  }
  std::string balance() { return below(11) == 0 ? "-" + money(between(1, 99'999)) : money(below(1'000'000)); }

  std::string phone(number nation) {
    const number digits = below(900'000'000);
    return fmt::format("{}-{}-{:03}-{:04}", nation + 10, 100 + digits / 1'000'000, digits / 1000 % 1000,
                       digits % 9973);
  }

  std::string one_of_each(std::initializer_list<const word_list*> lists) {
    std::string text;
    for (const word_list* words : lists) text.append(text.empty() ? "" : " ").append(any(*words));
    return text;
  }

  void region(number key) { add_row(std::tuple{key - 1, regions[key - 1], comment(31, 115)}); }
  void nation(number key) { add_row(std::tuple{key - 1, nations[key - 1], comment(31, 114)}); }

  void supplier(number key) {
    const number nation = below(nations.size());
    add_row(std::tuple{key, fmt::format("Supplier#{:09}", key), comment(10, 40), nation, phone(nation),
                       balance(), below(2000) == 0 ? "Customer sent Complaints" : comment(25, 100)});
  }

  void customer(number key) {
    const number nation = below(nations.size());
    add_row(std::tuple{key, fmt::format("Customer#{:09}", key), comment(10, 40), nation, phone(nation),
                       balance(), any(segments), comment(29, 116)});
  }

  void part(number key) {
    const number maker = between(1, 5);
    add_row(std::tuple{key,
                       one_of_each({below(4) == 0 ? &colours : &shades, &colours, &shades, &prose, &prose}),
                       fmt::format("Manufacturer#{}", maker), fmt::format("Brand#{}{}", maker, between(1, 5)),
                       one_of_each({&grades, &finishes, &metals}), between(1, 50),
                       one_of_each({&sizes, &containers}), money(price_of(key)), comment(5, 22)});
  }

  void offers(number part) {
    for (number which = 0; which < 4; ++which) {
      add_row(std::tuple{part, supplier_of(part, which), between(1, 9999), money(between(100, 100'000)),
                         comment(49, 198)});
    }
  }

  template <bool WritesLines>
  void order(number ordinal) {
    constexpr number today = 1263;
    const number key = ordinal / 8 * 32 + ordinal % 8;
    const number ordered = below(2406);
    const number lines = between(1, 7);
    number total = 0;
    number open = 0;
    for (number line = 1; line <= lines; ++line) {
      const number part = between(1, 20 * suppliers_);
      const number quantity = between(1, 50);
      const number shipped = ordered + between(1, 121);
      const number received = shipped + between(1, 30);
      const std::tuple row{key,
                           part,
                           supplier_of(part, below(4)),
                           line,
                           quantity,
                           money(quantity * price_of(part)),
                           money(below(11)),
                           money(below(9)),
                           received > today ? 'N' : "RA"[below(2)],
                           shipped > today ? 'O' : 'F',
                           std::string_view(dates_[shipped]),
                           std::string_view(dates_[ordered + between(30, 90)]),
                           std::string_view(dates_[received]),
                           any(instructions),
                           any(modes),
                           comment(10, 43)};
      if (WritesLines) add_row(row);
      total += quantity * price_of(part);
      open += shipped > today ? 1 : 0;
    }
    if (WritesLines) return;
    // Every third customer has no orders.
    const number buyer = below(10 * suppliers_);
    add_row(std::tuple{key, buyer / 2 * 3 + buyer % 2 + 1,
                       open == 0       ? 'F'
                       : open == lines ? 'O'
                                       : 'P',
                       money(total), dates_[ordered], any(priorities),
                       fmt::format("Clerk#{:09}", between(1, suppliers_ / 10 + 1)), 0, comment(19, 78)});
  }

  /// Not of that schema: 400 cards, and 100,000 tickets at scale 1. Both files have the same rows.
  template <bool IsSorted>
  void trip(number line) {
    const number rows = 1000 * suppliers_;
    const number row = IsSorted ? line - 1 : line * 2'654'435'761 % rows;
    draws_ = static_cast<std::int64_t>(row) * 256;
    add_row(std::tuple{row * 400 / rows + 1, row / 100 + 1, between(1, 300),
                       std::string_view(dates_[below(365)]), money(between(100, 2000)), any(modes)});
  }

  number suppliers_;
  std::int64_t draws_ = 0;
  std::vector<std::string> dates_;
  std::string text_;
  fmt::memory_buffer out_;
};

}  // namespace

int main(int count, char** arguments) {
  const double scale = count == 3 ? std::strtod(arguments[2], nullptr) : 0;
  if (scale > 0 && generator(scale).write(arguments[1])) return 0;
  std::fputs("Usage: generate TABLE SCALE\n", stderr);
  return 2;
}
