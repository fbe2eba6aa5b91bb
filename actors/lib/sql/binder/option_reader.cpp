#include "actors/lib/sql/binder/option_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "messages/base/words.hpp"

namespace sixty::sql::binder {

std::optional<tsql::identifier> option_reader::take(const std::string& name, bool is_required) {
  known_.push_back(name);
  auto found = left_.extract(name);
  if (!found && is_required && makes_) tsql::fail_at(where_, number_, "{} has to be given.", name);
  return found ? std::optional(found.mapped()) : std::nullopt;
}

std::optional<double> option_reader::number(const std::string& name, bool is_required, double least,
                                            double most, double step) {
  const auto given = take(name, is_required);
  if (!given) return std::nullopt;
  double read = least - 1;
  const char* end = given->text.data() + given->text.size();
  if (std::from_chars(given->text.data(), end, read).ptr != end || !(read >= least && read <= most) ||
      (step > 0 && std::fmod(read, step) != 0)) {
    tsql::fail_at(given->where, number_, "{} goes from {} to {}{}.", name, least, most,
                  step > 0 ? fmt::format(", in steps of {}", step) : "");
  }
  return read;
}

std::optional<std::size_t> option_reader::choice(const std::string& name, bool is_required,
                                                 const std::vector<std::string>& choices) {
  const auto given = take(name, is_required);
  if (!given) return std::nullopt;
  const auto found =
      std::ranges::find_if(choices, [&](const std::string& each) { return same_word(each, given->text); });
  if (found == choices.end())
    tsql::fail_at(given->where, number_, "{} is one of {}.", name, ascii_upper(join(choices, ", ")));
  return found - choices.begin();
}

void option_reader::finish() const {
  for (const auto& [name, given] : left_)
    tsql::fail_at(given.where, number_, "There is no option {}.{}", name, suggestion(name, known_));
}

}  // namespace sixty::sql::binder
