#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/session/script_runner.hpp"
#include "messages/plan/activity.hpp"
#include "messages/plan/external_files.hpp"
#include "messages/plan/reports.hpp"

namespace sixty {

/// What earlier tries of a statement have shown of its files.
struct file_caution {
  bool keeps_files_whole = false;
  bool reads_all_folders = false;
  /// The columns of an export that some file has needed in nanoseconds.
  std::set<std::uint32_t> in_nanoseconds;
};

/// The files of an export count a column's times in different units, which other programs cannot read as one.
inline constexpr errc units_amiss{160030};

struct copied_files {
  std::vector<file_piece> files;
  /// What the names of the files of rejected rows start with.
  std::optional<store_path> rejects;
  /// For AUTO_CREATE_TABLE.
  std::optional<std::string> new_table;
};

/// What one statement has been given to be prepared with, and what binding it has shown.
struct statement_facts {
  snapshot_ptr view;
  /// For a system view, once the nodes have answered.
  std::optional<metrics_report> metrics;
  /// For a system view, KILL or the advisor, once the history actor has answered.
  std::optional<activity> history;
  /// For COPY INTO, once they have been listed.
  std::optional<copied_files> copied;
  /// By id: the external tables that it reads, once their files have been listed.
  std::map<object_id, table_ptr> listed_tables;
  file_caution caution;

  /// RAND's generator as binding left it. The session takes it only when the statement ends.
  std::shared_ptr<std::optional<functions::random_numbers>> random_after =
      std::make_shared<std::optional<functions::random_numbers>>();
  bool wants_metrics = false;
  std::optional<activity_parts> wanted_history;
  /// By id, each with its database's rules.
  std::map<object_id, std::pair<table_ptr, rules_ptr>> unlisted_tables;
  bool reads_system_views = false;
  /// It reaches, through a view or a function, something that the identity itself may not.
  bool reads_through_module = false;
  /// A security policy keeps some of the rows that it reads from the identity.
  bool has_hidden_rows = false;

  /// For `prepare`. If the parts have not come, they are empty, and the statement is prepared again with
  /// them.
  const activity& read_history(activity_parts parts);
  bool lacks_history() const;
  bool lacks_metrics() const { return wants_metrics && !metrics; }
};

/// Gives `work` the names, variables and settings that the job's present instruction sees.
void with_binding(const session_state& session, script_runner& job, statement_facts& facts,
                  const std::function<void(const sql::binder::binding&)>& work);

}  // namespace sixty
