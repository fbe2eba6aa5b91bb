#pragma once

#include <string>

#include "actors/lib/sql/placement/plan.hpp"
#include "actors/lib/sql/script/call_stack.hpp"
#include "actors/session/load_plan.hpp"

// What the history keeps of a query's plan and of a load.
namespace sixty {

/// Takes the plan's steps as they are shown. `scope` is where the statement stands.
void record_plan(request_record& record, sql::placer::query_plan& plan, const sql::script::frame& scope,
                 bool has_whole_command);
/// For a later query of the same statement.
void record_sequel(request_record& record, sql::placer::query_plan& plan);
void record_load(request_record& record, const load_plan& plan, load_mode mode, const std::string& source);

}  // namespace sixty
