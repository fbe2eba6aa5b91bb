#include "runtime/topology/leader_note.hpp"

#include "actors/lib/sqlite/json_record.hpp"

namespace sixty {

std::optional<leader_note> leader_note::read(storage::object_store& store) {
  const auto text = store.get("leader");
  return text ? std::optional(sqlite::json_record::from_text<leader_note>(*text)) : std::nullopt;
}

void leader_note::write(storage::object_store& store) const {
  store.put("leader", sqlite::json_record::to_text(*this));
}

}  // namespace sixty
