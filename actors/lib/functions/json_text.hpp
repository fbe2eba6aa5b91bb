#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// JSON as the text that it was written in, since T-SQL gives back numbers and fragments unchanged.
namespace sixty::functions::json {

/// An object or an array, and well formed.
bool is_document(std::string_view text);
/// Throws unless it is one. Gives it without the blanks around it.
std::string_view checked(std::string_view text);
inline bool is_container(std::string_view part) { return part.starts_with('{') || part.starts_with('['); }

struct member {
  /// As it is written, in its quotes. Empty in an array.
  std::string_view key;
  std::string_view part;
};

/// Of one that is well formed.
void for_each_member(std::string_view container, const std::function<void(member)>& visit);
/// A string's characters, or any other part as it is.
std::string unquoted(std::string_view part);
/// The same, unless it has an escape.
std::optional<std::string_view> plainly_unquoted(std::string_view part);
/// The same, which lies in `scratch` if it has one.
std::string_view unquoted(std::string_view part, std::string& scratch);
std::string quoted(std::string_view text);

struct path {
  struct step {
    std::string key;
    bool is_index = false;
  };

  /// Throws if it is malformed.
  explicit path(std::string_view text, bool may_append = false);
  /// Within any part that is well formed. Throws for a strict path that leads nowhere.
  std::optional<std::string_view> follow(std::string_view part) const;
  /// The same in a text that is yet to be checked. As in SQL Server, what comes after the part is not read.
  std::optional<std::string_view> find_in(std::string_view document) const;
  [[noreturn]] static void fail_missing();

  bool appends = false;
  bool is_strict = false;
  std::vector<step> steps;
};

}  // namespace sixty::functions::json
