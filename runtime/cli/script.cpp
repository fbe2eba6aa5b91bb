#include "runtime/cli/script.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"

namespace sixty::cli {
namespace {

/// How many times a GO line runs its batch, or nothing if the line is not one.
std::optional<std::uint64_t> go_count(std::string_view line) {
  line = trim(trim_end(trim(line.substr(0, line.find("--"))), ';'));
  if (!same_word(line.substr(0, 2), "go")) return std::nullopt;
  if (line.size() == 2) return 1;
  const std::string_view count = trim(line.substr(2));
  std::uint64_t times = 0;
  const auto [end, fault] = std::from_chars(count.begin(), count.end(), times);
  return count.size() < line.size() - 2 && fault == std::errc() && end == count.end() ? std::optional(times)
                                                                                      : std::nullopt;
}

bool is_variable_name(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, [](char c) {
    return is_ascii_letter(c) || is_digit(c) || c == '_' || c == '-';
  });
}

std::string unquoted(std::string_view value) {
  const bool is_quoted = value.size() >= 2 && value.starts_with('"') && value.ends_with('"');
  return is_quoted ? replace_all(value.substr(1, value.size() - 2), "\"\"", "\"") : std::string(value);
}

}  // namespace

script::script(const std::vector<std::string>& variables, bool substitutes) : substitutes_(substitutes) {
  for (const std::string_view each : variables) {
    const auto equals = each.find('=');
    if (equals == std::string_view::npos || !is_variable_name(trim(each.substr(0, equals)))) {
      fail(errc::bad_script, "-v takes NAME=VALUE, not {}.", quoted_excerpt(each));
    }
    variables_[ascii_lower(trim(each.substr(0, equals)))] = unquoted(each.substr(equals + 1));
  }
}

void script::begin_source(bool go_always_ends) {
  go_always_ends_ = go_always_ends;
  line_ = 0;
  take_batch();
}

script_batch script::take_batch() {
  comment_depth_ = 0;
  closing_quote_ = 0;
  return std::exchange(batch_, {.first_line = line_ + 1});
}

bool script::is_blank() const { return trim(batch_.text).empty() && !batch_.fault; }

std::optional<script_batch> script::take_rest() {
  return is_blank() ? std::nullopt : std::optional(take_batch());
}

std::optional<script_batch> script::add_line(std::string_view line) {
  ++line_;
  if (const auto times = go_count(line); times && (go_always_ends_ || !is_inside_comment_or_quotes())) {
    batch_.times = *times;
    return take_batch();
  }
  const auto fault = attempt([&] {
    const std::string text = substitute(line);
    if (const auto bare = trim(text);
        !is_inside_comment_or_quotes() && bare.size() > 1 && bare[0] == ':' && is_ascii_letter(bare[1])) {
      batch_.text += '\n';  // So that errors still count lines rightly.
      run_command(bare);
    } else {
      follow_comments_and_quotes(text);
      batch_.text += text;
    }
  });
  if (fault && !batch_.fault) {
    batch_.fault = {fault->number, fmt::format("Line {}: {}", line_ - batch_.first_line + 1, fault->message)};
  }
  return std::nullopt;
}

void script::run_command(std::string_view line) {
  const auto take_word = [&] {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    line = trim(line.substr(word.size()));
    return word;
  };
  if (const auto command = take_word(); !same_word(command, ":setvar")) {
    fail(errc::unsupported, "sixty does not support the sqlcmd command {}.", quoted_excerpt(command));
  }
  const std::string name = ascii_lower(take_word());
  if (!is_variable_name(name)) fail(errc::bad_script, ":setvar takes a name and then a value.");
  if (line.empty()) {
    variables_.erase(name);
  } else {
    variables_[name] = unquoted(line);
  }
}

std::string script::substitute(std::string_view line) {
  std::string text;
  for (auto at = line.find("$("); substitutes_ && at != std::string_view::npos; at = line.find("$(")) {
    constexpr std::size_t longest_name = 128;
    const std::string_view ahead = line.substr(at + 2, longest_name);
    const std::string_view name = ahead.substr(0, ahead.find(')'));
    const bool is_use = name.size() < ahead.size() && is_variable_name(name);
    const auto found = variables_.find(ascii_lower(name));
    if (is_use && found == variables_.end()) {
      fail(errc::bad_script,
           "The variable {0} is not defined. Give it with -v {0}=VALUE or :setvar, or leave $(...) alone "
           "with -x.",
           name);
    }
    text.append(line.substr(0, at)).append(is_use ? found->second : "$(");
    line.remove_prefix(at + 2 + (is_use ? name.size() + 1 : 0));
  }
  return text.append(line);
}

void script::follow_comments_and_quotes(std::string_view line) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view pair = line.substr(i, 2);
    if (closing_quote_ != 0) {
      if (pair.size() == 2 && pair[0] == closing_quote_ && pair[1] == closing_quote_) {
        ++i;
      } else if (line[i] == closing_quote_) {
        closing_quote_ = 0;
      }
    } else if (pair == "/*" || (pair == "*/" && comment_depth_ > 0)) {
      comment_depth_ = pair == "/*" ? comment_depth_ + 1 : comment_depth_ - 1;
      ++i;
    } else if (comment_depth_ == 0 && pair == "--") {
      return;
    } else if (comment_depth_ == 0 && (line[i] == '\'' || line[i] == '"' || line[i] == '[')) {
      closing_quote_ = line[i] == '[' ? ']' : line[i];
    }
  }
}

}  // namespace sixty::cli
