#pragma once

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/parser/script.hpp"
#include "messages/catalog/changes.hpp"

namespace sixty::sql::script {

struct script_finding {
  /// Both from 1.
  std::size_t batch = 0;
  std::uint32_t line = 1;
  /// Unset for a statement that could be checked only in part, since it names something that is not there.
  std::optional<errc> number;
  std::string message;
};

/// Prepares a statement as a session would, and gives what it defines.
using rehearser = std::function<change_list(const tsql::instruction&, const binder::binding&)>;

/// Parses and prepares the batches in order, and runs nothing. What they define is there for the statements
/// after it.
std::vector<script_finding> check_script(const std::vector<std::string>& batches, bool is_strict,
                                         const snapshot& view, schema::identity who,
                                         binder::session_facts session, const rehearser& prepare);

/// What to call it, if a transaction in Synapse cannot hold it.
std::optional<std::string_view> barred_from_transactions(const tsql::statement& next);

}  // namespace sixty::sql::script
