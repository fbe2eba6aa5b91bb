#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "actors/lib/sql/script/call_stack.hpp"
#include "actors/lib/system_views/small_result.hpp"
#include "actors/session/effects_recorder.hpp"
#include "actors/session/load_plan.hpp"
#include "actors/session/session_state.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {

enum class raised_by : std::uint8_t { failure, raiserror, throw_ };
enum class error_fate : std::uint8_t { caught, ends_statement, ends_job };

/// One job's way through its batches: the call stack, and T-SQL's rules for errors. It gives the next
/// statement, and sends no message.
class script_runner {
 public:
  script_runner(session_state& session, std::string command)
      : calls(session.options), command(std::move(command)), session_(session) {}

  void push(tsql::script code);
  /// Pushes `call`, a driver's, as an EXEC whose arguments are variables.
  void push_call();
  /// What the driver hears once its call has returned.
  call_returned call_results();

  /// False unless an instruction is under way.
  bool has_started() { return !calls.empty() && calls.top().has_started; }
  const tsql::instruction& instruction() { return calls.top().instruction(); }
  /// Whether nothing is left to run after the present instruction.
  bool is_finished() const { return calls.is_finished() && batches.empty() && !fault; }

  /// Gives the error its severity and place, and does to the transaction what the error does.
  void suffer(error& met, raised_by origin);
  /// Then moves to the CATCH block that takes it, if one does.
  error_fate follow(const error& met, raised_by origin);

  sql::script::call_stack calls;
  /// What the job is listed as.
  std::string command;
  std::deque<std::string> batches;
  /// The first of the errors that it went on after.
  std::optional<error> fault;
  /// Stops the work that the pool does for the job.
  std::stop_source cancel;
  bool is_detached = false;
  bool plans_as_trees = false;
  bool tells_events = false;
  /// The console wants its plans, so it cannot turn SHOWPLAN_XML off.
  bool is_estimate() const { return plans_as_trees && tells_events; }
  std::optional<effects_recorder> effects;
  std::optional<procedure_call> call;
  waiting_calls later_calls;
  /// How many of those the running statement stands for, besides `call`.
  std::uint32_t joined_calls = 0;
  /// That of a statement which `call` has prepared, until the driver has been told of it.
  std::int32_t untold_handle = 0;

  std::optional<begin_load> wanted_load;
  /// From when a load starts until its rows are committed, which for an upsert is several statements later.
  std::shared_ptr<const load_plan> load;
  /// Set for an INSERT BULK.
  bool is_bulk_copy = false;
  system_views::small_result check_findings;

 private:
  session_state& session_;
};

/// A job's or a batch's start, without secrets, as lists of jobs show it.
std::string summary_of(std::string_view text);
scalar constant_for(const call_argument& argument);

}  // namespace sixty
