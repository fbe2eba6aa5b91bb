#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "messages/base/error.hpp"

namespace sixty::cli {

struct script_batch {
  std::string text;
  /// In its script, from 1.
  std::uint64_t first_line = 1;
  /// "GO 3" runs it three times.
  std::uint64_t times = 1;
  /// Set if a line of it could not be used, so that it must not run.
  std::optional<error> fault;
};

/// Gathers lines into batches, as sqlcmd does: GO ends one, :setvar defines a variable and $(name) uses it.
class script {
 public:
  /// `variables` are NAME=VALUE.
  script(const std::vector<std::string>& variables, bool substitutes);

  /// Starts a file or other source. Where more input may be waiting for a reply, `go_always_ends` has a GO
  /// line end the batch even inside a comment or string, so that one that is never closed is an error and not
  /// a hang.
  void begin_source(bool go_always_ends);
  /// Takes a line with its line end, and gives the batch that it ends.
  std::optional<script_batch> add_line(std::string_view line);
  /// What has been gathered since the last GO, unless it is blank.
  std::optional<script_batch> take_rest();

  std::size_t size() const { return batch_.text.size(); }
  bool is_blank() const;
  bool is_inside_comment_or_quotes() const { return comment_depth_ > 0 || closing_quote_ != 0; }

 private:
  script_batch take_batch();
  void run_command(std::string_view line);
  std::string substitute(std::string_view line);
  void follow_comments_and_quotes(std::string_view line);

  std::map<std::string, std::string> variables_;
  bool substitutes_;
  bool go_always_ends_ = false;
  std::uint64_t line_ = 0;
  script_batch batch_;
  std::size_t comment_depth_ = 0;
  char closing_quote_ = 0;
};

}  // namespace sixty::cli
