#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace sixty::duck {

/// Numbers by which SQL can name our objects, for as long as their owners hold them. Any thread may use it.
template <class T>
class published {
 public:
  std::int64_t add(const std::shared_ptr<const T>& object) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(objects_, [](const auto& entry) { return entry.second.expired(); });
    objects_[++last_number_] = object;
    return last_number_;
  }

  std::shared_ptr<const T> find(std::int64_t number) {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(number);
    return found == objects_.end() ? nullptr : found->second.lock();
  }

 private:
  std::mutex mutex_;
  std::int64_t last_number_ = 0;
  std::map<std::int64_t, std::weak_ptr<const T>> objects_;
};

}  // namespace sixty::duck
