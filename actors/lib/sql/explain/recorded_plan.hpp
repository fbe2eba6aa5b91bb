#pragma once

#include <span>

#include "messages/plan/history.hpp"

namespace sixty::sql::explain {

/// What the history has of those steps, as SQL Server's ShowPlanXML with a statement for each.
std::string recorded_plan_xml(std::span<const step_record> steps);

}  // namespace sixty::sql::explain
