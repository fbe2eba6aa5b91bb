#pragma once

#include <optional>
#include <string>
#include <vector>

#include "messages/plan/flow.hpp"
#include "messages/plan/load_options.hpp"
#include "messages/plan/load_request.hpp"

// The command line, once parsed. Each command gives its exit status, and throws for a failure that it has not
// shown.
namespace sixty::cli {

inline constexpr int success = 0;
inline constexpr int failed = 1;
inline constexpr int wrong_usage = 2;

enum class output_format : std::uint8_t { table, csv, json };

/// Which warehouse a command is for.
struct target_options {
  std::string data;
  std::string server;
  std::string server_key;
  std::string user{administrator};
  std::string database{default_database};
  /// From dwloader's -P.
  std::optional<std::string> password;
};

struct start_options {
  std::optional<std::string> config;
  std::optional<std::string> node;
  std::vector<std::string> settings;
  bool any_ports = false;
};

struct sql_options {
  std::vector<std::string> files;
  std::optional<std::string> query;
  /// NAME=VALUE
  std::vector<std::string> variables;
  std::string encoding = "UTF-8";
  /// A file for the result.
  std::optional<std::string> output;
  bool is_for_spreadsheet = false;
  bool no_variables = false;
  bool keep_going = false;
  bool detach = false;
  bool checks = false;
  bool is_strict = false;
  bool requires_names = false;
};

struct load_command_options {
  std::vector<std::string> files;
  begin_load wanted;
  load_options reading;
  bool creates = false;
};

int run_command_line(int count, char** arguments);

int start(const target_options& target, const start_options& options);
int keygen(const target_options& target);
int stop(const target_options& target);
int status(const target_options& target, output_format format);
int sql(const target_options& target, const sql_options& options, output_format format);
int load(const target_options& target, const load_command_options& options);
/// Takes dwloader's own arguments.
int dwloader(const std::vector<std::string>& arguments);
int jobs(const target_options& target, output_format format);
int wait(const target_options& target, job_id job, bool cancel, output_format format);
int metrics(const target_options& target, output_format format);
int top(const target_options& target);
/// Of every table, if none is named.
int skew(const target_options& target, const std::string& table, output_format format);
int advise(const target_options& target, output_format format);
int scale(const target_options& target, std::uint32_t nodes);
int pause(const target_options& target);
int resume(const target_options& target);
int check(const target_options& target, output_format format);
int demo();

}  // namespace sixty::cli
