#pragma once

#include <optional>
#include <string>
#include <vector>

// JSON as the text that it was written in, since T-SQL gives back numbers and fragments unchanged.
namespace sixty::json {

/// An object or an array, and well formed.
bool is_document(std::string_view text);
/// Throws unless it is one. Gives it without the blanks around it.
std::string_view checked(std::string_view text);
inline bool is_container(std::string_view part) { return part[0] == '{' || part[0] == '['; }

struct member {
  /// For an array, its index.
  std::string key;
  /// Where it starts, with its key.
  const char* start = nullptr;
  std::string_view part;
};

std::vector<member> members_of(std::string_view container);
/// A string's characters, or any other part as it is.
std::string unquoted(std::string_view part);
std::string quoted(std::string_view text);

struct path {
  struct step {
    std::string key;
    bool is_index = false;
  };

  /// Throws if it is malformed.
  explicit path(std::string_view text);
  /// Throws for a strict path that leads nowhere.
  std::optional<std::string_view> follow(std::string_view part) const;
  [[noreturn]] static void fail_missing();

  bool appends = false;
  bool is_strict = false;
  std::vector<step> steps;
};

}  // namespace sixty::json
