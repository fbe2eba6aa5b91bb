#pragma once

#include "messages/catalog/rule_edits.hpp"

namespace sixty::schema {

/// Throws if the edit does not fit, which it may not once another commit has changed the rules.
void edit_rules(access_rules& rules, const rule_edit::any& edit);

principal altered(principal old, const rule_edit::alter_principal& wanted);
bool is_resource_class(const std::string& name);

}  // namespace sixty::schema
