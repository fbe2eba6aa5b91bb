#pragma once

#include <memory>

#include "messages/base/error.hpp"
#include "messages/base/fields.hpp"
#include "messages/plan/flow.hpp"

// What has run, and how tables have grown. Times are UTC ticks, and 0 for not yet. The fields' names are a
// stored format: one can be added, and none renamed.
namespace sixty {

/// One node's part in a step.
struct step_share {
  node_id node = 0;
  bool has_run = false;
  std::int64_t ended = 0;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  std::uint64_t rows_received = 0;
  std::uint64_t bytes_received = 0;
  /// The most that its operators held.
  std::uint64_t memory = 0;
  std::uint64_t spilled_bytes = 0;
  SIXTY_FIELDS(node, has_run, ended, rows, bytes, rows_received, bytes_received, memory, spilled_bytes)
};

/// One operator of a step, with what it did on all the nodes together.
struct operator_record {
  /// Its place among the step's operators, and those of its inputs.
  std::uint32_t place = 0;
  std::vector<std::uint32_t> inputs;
  std::string name;
  std::uint64_t rows = 0;
  std::uint64_t microseconds = 0;
  SIXTY_FIELDS(place, inputs, name, rows, microseconds)
};

struct step_record {
  // In PDW's words.
  std::string operation;
  std::string distribution_type;
  std::string command;
  bool is_move = false;
  /// It is a move within one node, which is then a part of a later step and has no figures of its own.
  bool is_fused = false;
  std::string keys;
  /// The earlier steps and the tables that it reads.
  std::vector<std::uint32_t> inputs;
  std::vector<std::string> tables;
  std::uint64_t estimated_rows = 0;
  std::uint64_t estimated_bytes = 0;
  std::int64_t started = 0;
  std::int64_t ended = 0;
  std::vector<step_share> shares;
  /// Empty until a node has finished.
  std::vector<operator_record> operators;

  std::uint64_t total(std::uint64_t step_share::* part) const;
  step_share& share_of(node_id node);
  SIXTY_FIELDS(operation, distribution_type, command, is_move, is_fused, keys, inputs, tables, estimated_rows,
               estimated_bytes, started, ended, shares, operators)
};

struct table_use {
  object_id id = 0;
  bool is_written = false;
  /// As it then was: "HASH(id)".
  std::string distribution;
  SIXTY_FIELDS(id, is_written, distribution)
};

struct recorded_variable {
  std::string name;
  std::string type;
  /// As results spell it. Unset for NULL.
  std::optional<std::string> text;
  SIXTY_FIELDS(name, type, text)
};

struct load_record {
  std::string table;
  std::string mode;
  std::string source;
  std::uint64_t bytes = 0;
  std::uint64_t rejects = 0;
  /// From 0 to 1, if the size of its files is known.
  std::optional<double> part_sent;
  SIXTY_FIELDS(table, mode, source, bytes, rejects, part_sent)
};

/// One statement, or one load.
struct request_record {
  std::uint64_t id = 0;
  std::uint64_t session = 0;
  std::uint64_t spid = 0;
  job_id job = 0;
  std::string login;
  object_id database_id = 0;
  std::string database;
  std::string command;
  std::string label;
  /// Running, Suspended, Completed, Cancelled or Failed.
  std::string status = "Running";
  std::int64_t submitted = 0;
  std::int64_t compiled = 0;
  std::int64_t started = 0;
  std::int64_t ended = 0;
  std::int32_t error_number = 0;
  std::string error_message;
  /// Empty for one that waits for no turn.
  std::string resource_class;
  std::string classifier;
  std::string importance;
  /// Its share of the warehouse, and the bytes of each node's memory that this gives it.
  double percent = 0;
  std::uint64_t memory = 0;
  /// Set for a change of scale, to the database that it named.
  std::string operation;
  /// Its steps, or its command too, tell of definitions that its own login may not read.
  bool has_private_steps = false;
  bool has_private_command = false;
  std::optional<std::uint64_t> rows;
  std::uint64_t segments_read = 0;
  std::uint64_t segments_skipped = 0;
  std::vector<step_record> steps;
  std::vector<table_use> tables;
  /// The command is a whole query, which can be planned again with these.
  bool can_replan = false;
  std::vector<recorded_variable> variables;
  std::optional<load_record> load;
  /// Its steps' figures tell of rows that a security policy hides from it.
  bool has_private_figures = false;
  /// 1 for a hit and 0 for a miss. Otherwise it is the sum of the reasons against caching, negated.
  std::int32_t result_cache_hit = -1;
  /// Of the whole command, once that has been abridged.
  std::uint64_t command_hash = 0;

  std::uint64_t bytes_moved() const;
  std::uint64_t hash_of_command() const;
  /// Drops what only the latest requests keep.
  void abridge();
  SIXTY_FIELDS(id, session, spid, job, login, database_id, database, command, label, status, submitted,
               compiled, started, ended, error_number, error_message, resource_class, classifier, importance,
               percent, memory, operation, has_private_steps, has_private_command, rows, segments_read,
               segments_skipped, steps, tables, can_replan, variables, load, has_private_figures,
               result_cache_hit, command_hash)
};
using request_ptr = std::shared_ptr<const request_record>;

/// Of each kind: loads, and other requests.
inline constexpr std::size_t requests_kept = 10'000;
inline constexpr std::size_t requests_kept_whole = 1000;
inline constexpr std::size_t longest_command = 4000;

/// How a table's rows were spread or, for the id 0, the whole warehouse's.
struct skew_sample {
  object_id table = 0;
  std::int64_t taken = 0;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  std::uint64_t max_rows = 0;
  std::uint64_t max_bytes = 0;
  std::uint32_t used_distributions = 0;
  SIXTY_FIELDS(table, taken, rows, bytes, max_rows, max_bytes, used_distributions)
};

/// Keeps the oldest and the newest. Between them, the gaps grow to a twelfth of a sample's age.
std::vector<std::int64_t> samples_to_forget(const std::vector<std::int64_t>& times);

}  // namespace sixty
