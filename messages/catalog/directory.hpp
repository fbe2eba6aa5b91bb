#pragma once

#include "messages/base/fields.hpp"
#include "messages/base/paged_map.hpp"
#include "messages/catalog/schema.hpp"

namespace sixty {

/// A schema's tables or views, by name and by id. Every commit copies it, however many there are.
template <class Object>
class directory {
 public:
  /// Each is a name_key and its object, in the order of the keys.
  auto begin() const { return objects_.begin(); }
  auto end() const { return objects_.end(); }
  bool empty() const { return objects_.empty(); }

  const Object* named(std::string_view name) const { return objects_.find(name_key(name)); }
  const Object* with_id(object_id id) const {
    const std::string* key = keys_.find(id);
    return key != nullptr ? objects_.find(*key) : nullptr;
  }

  void add(object_id id, std::string_view name, Object object) {
    keys_.set(id, name_key(name));
    replace(id, std::move(object));
  }
  void replace(object_id id, Object object) { objects_.set(*keys_.find(id), std::move(object)); }
  void erase(object_id id) {
    if (const std::string* key = keys_.find(id)) objects_.erase(*key);
    keys_.erase(id);
  }
  SIXTY_FIELDS(objects_, keys_)

 private:
  paged_map<std::string, Object> objects_;
  paged_map<object_id, std::string> keys_;
};

}  // namespace sixty
