#include "actors/control/binder/scope.hpp"

#include <algorithm>

#include "messages/base/words.hpp"

namespace sixty {
namespace {

bool ends_with(const std::vector<std::string>& name, const std::vector<std::string>& qualifier) {
  return qualifier.size() <= name.size() && std::equal(qualifier.rbegin(), qualifier.rend(), name.rbegin(),
                                                       [](const auto& written, const auto& part) {
                                                         return written.empty() || same_name(written, part);
                                                       });
}

}  // namespace

void scope::add(source added) {
  for (const auto& other : sources_) {
    if (!ends_with(other.name, added.name) && !ends_with(added.name, other.name)) continue;
    tsql::fail_at(added.where, errc::duplicate_alias,
                  "Two tables in the FROM clause are called '{}'. Give one an alias.", added.name.back());
  }
  sources_.push_back(std::move(added));
}

void scope::add_all(const scope& other) {
  for (const auto& each : other.sources_) add(each);
}

std::vector<const scope::source*> scope::sources_named(const std::vector<std::string>& qualifier,
                                                       tsql::position where) const {
  std::vector<const source*> named;
  std::vector<std::string> known;
  for (const auto& each : sources_) {
    if (ends_with(each.name, qualifier)) named.push_back(&each);
    known.push_back(each.name.back());
  }
  if (named.empty() && !qualifier.empty()) {
    tsql::fail_at(where, errc::unknown_qualifier, "No table here is called '{}'.{}", join(qualifier, "."),
                  suggestion(qualifier.back(), known));
  }
  return named;
}

column_id scope::resolve(const tsql::expression& column) const {
  const std::string& name = column.name.back();
  const std::string key = name_key(name);
  const auto named = sources_named({column.name.begin(), column.name.end() - 1}, column.where);
  std::vector<std::pair<const source*, column_id>> found;
  for (const source* each : named) {
    for (const auto& candidate : each->columns) {
      if (name_key(candidate.name) == key) found.emplace_back(each, candidate.id);
    }
  }
  if (found.size() == 1) return found[0].second;
  if (found.size() > 1) {
    tsql::fail_at(column.where, errc::ambiguous_column,
                  "Ambiguous column name '{0}'. Write {1}.{0} or {2}.{0}.", name, found[0].first->name.back(),
                  found[1].first->name.back());
  }
  std::vector<std::string> known;
  for (const source* each : named) {
    for (const auto& candidate : each->columns) known.push_back(candidate.name);
  }
  tsql::fail_at(column.where, errc::unknown_column, "Invalid column name '{}'.{}", name,
                suggestion(name, known));
}

std::vector<output_column> scope::expand(const tsql::expression& star) const {
  if (sources_.empty()) {
    tsql::fail_at(star.where, errc::star_without_table, "SELECT * needs a table to select from.");
  }
  std::vector<output_column> all;
  for (const source* each : sources_named(star.name, star.where)) {
    all.insert(all.end(), each->columns.begin(), each->columns.end());
  }
  return all;
}

std::string scope::name_of(column_id id) const {
  for (const auto& each : sources_) {
    const auto found = std::ranges::find(each.columns, id, &output_column::id);
    if (found != each.columns.end()) return each.name.back() + "." + found->name;
  }
  return "";
}

}  // namespace sixty
