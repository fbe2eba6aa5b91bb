#include "actors/lib/sql/binder/scope.hpp"

#include <algorithm>

#include "messages/base/words.hpp"

namespace sixty::sql::binder {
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

void scope::allow_nulls() {
  for (auto& each : sources_) {
    for (auto& column : each.columns) column.notes.is_never_null = false;
  }
}

std::vector<const scope::source*> scope::sources_named(const std::vector<std::string>& qualifier) const {
  std::vector<const source*> named;
  for (const auto& each : sources_) {
    if (ends_with(each.name, qualifier)) named.push_back(&each);
  }
  return named;
}

void scope::fail_qualifier(const std::vector<std::string>& qualifier, tsql::position where) const {
  std::vector<std::string> known;
  known.reserve(sources_.size());
  for (const auto& each : sources_) known.push_back(each.name.back());
  tsql::fail_at(where, errc::unknown_qualifier, "No table here is called '{}'.{}", join(qualifier, "."),
                suggestion(qualifier.back(), known));
}

std::optional<output_column> scope::find(const tsql::expression& column) const {
  const std::string& name = column.name.back();
  const std::string key = name_key(name);
  const source* holder = nullptr;
  std::optional<output_column> found;
  for (const source* each : sources_named({column.name.begin(), column.name.end() - 1})) {
    for (const auto& candidate : each->columns) {
      if (name_key(candidate.name) != key) continue;
      if (found) {
        tsql::fail_at(column.where, errc::ambiguous_column,
                      "Ambiguous column name '{0}'. Write {1}.{0} or {2}.{0}.", name, holder->name.back(),
                      each->name.back());
      }
      holder = each;
      found = candidate;
      if (each->used != nullptr) each->used->insert(candidate.name);
      if (each->guard) each->guard({candidate.name, column.where});
    }
  }
  return found;
}

std::pair<output_column, bool> scope::resolve(const tsql::expression& column) const {
  const std::vector<std::string> qualifier(column.name.begin(), column.name.end() - 1);
  std::vector<std::string> known;
  for (const scope* level = this; level != nullptr; level = level->outer_) {
    if (const auto found = level->find(column)) return {*found, level != this};
    for (const source* each : level->sources_named(qualifier)) {
      for (const auto& candidate : each->columns) known.push_back(candidate.name);
    }
    // A table hides those of the same name further out.
    if (!qualifier.empty() && !known.empty()) break;
  }
  if (!qualifier.empty() && known.empty()) fail_qualifier(qualifier, column.where);
  tsql::fail_at(column.where, errc::unknown_column, "Invalid column name '{}'.{}", column.name.back(),
                suggestion(column.name.back(), known));
}

std::vector<output_column> scope::expand(const tsql::expression& star) const {
  if (sources_.empty()) {
    tsql::fail_at(star.where, errc::star_without_table, "SELECT * needs a table to select from.");
  }
  std::vector<output_column> all;
  for (const source* each : sources_named(star.name)) {
    all.insert(all.end(), each->columns.begin(), each->columns.end());
    for (const auto& column : each->columns) {
      if (each->used != nullptr) each->used->insert(column.name);
      if (each->guard) each->guard({column.name, star.where});
    }
  }
  if (all.empty()) fail_qualifier(star.name, star.where);
  return all;
}

scalar reference_to(const output_column& column, const column_types& types) {
  scalar reference = types.reference(column.id);
  reference.notes = column.notes;
  reference.notes.is_literal = false;
  return reference;
}

std::string scope::name_of(column_id id) const {
  for (const auto& each : sources_) {
    const auto found = std::ranges::find(each.columns, id, &output_column::id);
    if (found != each.columns.end()) return each.name.back() + "." + found->name;
  }
  return "";
}

}  // namespace sixty::sql::binder
