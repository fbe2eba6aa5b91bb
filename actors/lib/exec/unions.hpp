#pragma once

#include "actors/lib/exec/worker.hpp"

namespace sixty::exec {

source_ptr make_union(worker& self, const physical::union_all& plan, std::span<const sql_type> types,
                      std::vector<source_ptr> inputs);
source_ptr make_previous_round(worker& self, const physical::previous_round& plan);

}  // namespace sixty::exec
