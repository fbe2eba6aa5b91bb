#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <optional>
#include <string>

#include "messages/base/fields.hpp"

namespace sixty {

/// SQL Server's number where it has one for the cause. sixty's own start at 160000.
enum class errc : std::int32_t {
  syntax = 102,
  name_too_long = 103,
  unclosed_quote = 105,
  order_position = 108,
  unclosed_comment = 113,
  subquery_too_wide = 116,
  misplaced_subquery = 130,
  duplicate_variable = 134,
  misplaced_break = 135,
  misplaced_assignment = 141,
  unknown_variable = 137,
  order_not_in_distinct = 145,
  misplaced_aggregate = 147,
  unknown_date_part = 155,
  constant_grouping = 164,
  argument_count = 174,
  nesting_too_deep = 191,
  unknown_function = 195,
  missing_parameter = 201,
  set_widths_differ = 205,
  type_clash = 206,
  unknown_column = 207,
  unknown_object = 208,
  ambiguous_column = 209,
  insert_counts_differ = 213,
  calls_too_deep = 217,
  small_integer_overflow = 220,
  permission_denied = 229,
  bad_money = 235,
  duplicate_common_table = 239,
  bad_date = 241,
  date_out_of_range = 242,
  small_integer_text_overflow = 244,
  bad_integer = 245,
  integer_text_overflow = 248,
  bad_recursion = 252,
  conversion_not_implicit = 257,
  database_permission_denied = 262,
  star_without_table = 263,
  column_inserted_twice = 264,
  bad_style = 281,
  bad_date_parts = 289,
  constant_ordering = 408,
  bad_function = 443,
  collation_on_non_text = 447,
  unknown_collation = 448,
  collation_conflict = 468,
  bad_escape = 506,
  subquery_too_long = 512,
  null_not_allowed = 515,
  date_add_overflow = 517,
  conversion_not_allowed = 529,
  recursion_too_deep = 530,
  date_diff_overflow = 535,
  bad_length_argument = 537,
  identity_given = 544,
  identity_missing = 545,
  out_of_memory = 701,
  io_failed = 823,
  damaged_segment = 824,
  unknown_database = 911,
  no_database_access = 916,
  bad_type_size = 1001,
  duplicate_alias = 1011,
  order_in_subquery = 1033,
  bad_top = 1060,
  ties_without_order = 1062,
  deadlock = 1205,
  lock_timeout = 1222,
  too_many_columns = 1702,
  database_exists = 1801,
  duplicate_key_column = 1909,
  unknown_key_column = 1911,
  index_exists = 1913,
  statistics_exist = 1927,
  duplicate_column = 2705,
  object_exists = 2714,
  unknown_type = 2715,
  unknown_index = 2727,
  bad_identity = 2749,
  unknown_schema = 2760,
  unknown_statistics = 2767,
  unknown_procedure = 2812,
  bad_float_operation = 3623,
  nothing_to_drop = 3701,
  database_in_use = 3702,
  wrong_object_kind = 3705,
  schema_not_empty = 3729,
  no_transaction_to_commit = 3902,
  no_transaction_to_roll_back = 3903,
  uncommittable = 3930,
  uncommittable_at_end = 3998,
  cannot_open_database = 4060,
  unknown_qualifier = 4104,
  misplaced_window = 4108,
  window_without_order = 4112,
  not_a_condition = 4145,
  not_updatable = 4403,
  bad_grant = 4606,
  needs_cascade = 4611,
  bad_row = 4864,
  column_needs_default = 4901,
  switch_partition_not_empty = 4904,
  switch_target_not_empty = 4905,
  cannot_switch = 4947,
  column_in_use = 5074,
  cannot_kill_own = 6104,
  unknown_session = 6106,
  unknown_savepoint = 6401,
  bad_partition = 7730,
  identity_updated = 8102,
  bad_number = 8114,
  overflow = 8115,
  bad_argument = 8116,
  bad_operand = 8117,
  not_grouped = 8120,
  order_not_grouped = 8127,
  divide_by_zero = 8134,
  too_many_arguments = 8144,
  unknown_parameter = 8145,
  truncated = 8152,
  ambiguous_table = 8154,
  unnamed_column = 8155,
  duplicate_output = 8156,
  column_counts_differ = 8158,
  not_a_grouping_key = 8161,
  bad_guid = 8169,
  unknown_prepared = 8179,
  no_plan_for_hint = 8622,
  row_changed_twice = 8672,
  bad_date_part = 9810,
  bad_offset = 9812,
  unknown_time_zone = 9820,
  unequal_lengths = 9828,
  value_counts_differ = 10709,
  bad_window = 10752,
  window_missing = 10753,
  bad_json_path = 13607,
  json_property_missing = 13608,
  bad_json = 13609,
  principal_exists = 15023,
  login_exists = 15025,
  login_has_user = 15063,
  weak_password = 15118,
  principal_in_use = 15138,
  role_has_members = 15144,
  unknown_principal = 15151,
  cannot_impersonate = 15517,
  read_only_context = 15664,
  login_failed = 18456,
  bad_throw = 35100,
  raised = 50000,
  transaction_doomed = 111233,
  unsupported = 160000,
  internal = 160001,
  cancelled = 160002,
  node_lost = 160003,
  stream_broken = 160004,
  bad_message = 160005,
  bad_config = 160006,
  bad_file = 160007,
  bad_data_folder = 160008,
  not_connected = 160009,
  bad_table_option = 160010,
  unknown_job = 160011,
  bad_script = 160012,
  load_repeated = 160013,
  table_changed = 160014,
  not_in_synapse = 160015,
  bad_workload = 160016,
  timed_out = 160017,
  paused = 160018,
  reassigned = 160019,
  cannot_scale = 160020,
  past_limit = 160021,
  bad_backup = 160022,
  commit_in_doubt = 160023,
  not_ready = 160024,
};

struct error {
  errc number = errc::internal;
  std::string message;
  // The rest stay on the control node.
  std::uint8_t severity = 16;
  std::uint8_t state = 1;
  std::uint32_t line = 0;
  std::string procedure;
  SIXTY_FIELDS(number, message)
};

/// Carries an error up to the edge of an actor or a pool task, where it becomes a message.
class failure : public std::exception {
 public:
  explicit failure(error cause) : cause_(std::move(cause)) {}
  const error& cause() const { return cause_; }
  const char* what() const noexcept override { return cause_.message.c_str(); }

 private:
  error cause_;
};

[[noreturn]] void fail_with(errc number, fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
[[noreturn]] void fail(errc number, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fail_with(number, format, fmt::make_format_args(arguments...));
}

/// The error that stands for the exception being handled.
error current_error();

/// Runs `work`, and returns the error that it threw, if any.
template <class Work>
std::optional<error> attempt(Work&& work) {
  try {
    work();
    return std::nullopt;
  } catch (...) {
    return current_error();
  }
}

}  // namespace sixty
