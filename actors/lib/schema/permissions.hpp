#pragma once

#include <span>
#include <string_view>

#include "messages/catalog/access.hpp"

namespace sixty::schema {

struct permission_kind {
  std::string_view name;
  /// As sys.database_permissions has it.
  std::string_view code;
  /// What it can be held on: Server, Database, sChema, Object or Principal.
  std::string_view scopes;
  /// A wider one that includes it, on a database or the server. Without one, that is the same permission on
  /// what holds the securable.
  std::string_view wider;

  bool applies_to(securable_kind kind) const {
    return scopes.find("SDCOP"[static_cast<int>(kind)]) != std::string_view::npos;
  }
};

std::span<const permission_kind> permission_kinds();
/// Null if there is none. The name is in upper case.
const permission_kind* find_permission(std::string_view name);
/// What a built-in principal has without any GRANT, on its database or on the server.
std::vector<permission_entry> inherent_permissions(const principal& holder, const securable& on);

}  // namespace sixty::schema
