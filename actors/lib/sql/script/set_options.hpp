#pragma once

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/parser/script.hpp"

namespace sixty::sql::script {

/// A setting that sixty cannot honour is refused.
void set_options(binder::session_options& options, const tsql::option_statement& written,
                 const binder::binding& context);

}  // namespace sixty::sql::script
