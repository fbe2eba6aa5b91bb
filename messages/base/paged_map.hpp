#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

namespace sixty {

/// An ordered map that is cheap to copy: copies share their pages, and a change replaces just one.
template <class Key, class Value>
class paged_map {
  using page = std::map<Key, Value>;
  /// In order, and none is empty.
  using page_list = std::vector<std::shared_ptr<const page>>;

 public:
  using key_type = Key;
  using mapped_type = Value;

  struct iterator {
    const page_list* pages;
    std::size_t number;
    page::const_iterator entry;

    const page::value_type& operator*() const { return *entry; }
    bool operator==(std::default_sentinel_t /*end*/) const { return number == pages->size(); }
    void operator++() {
      if (++entry != (*pages)[number]->end()) return;
      if (++number < pages->size()) entry = (*pages)[number]->begin();
    }
  };

  iterator begin() const {
    return {&pages_, 0, empty() ? typename page::const_iterator() : pages_[0]->begin()};
  }
  std::default_sentinel_t end() const { return {}; }
  bool empty() const { return pages_.empty(); }

  const Value* find(const Key& key) const {
    if (empty()) return nullptr;
    const page& holder = *pages_[page_for(key)];
    const auto found = holder.find(key);
    return found == holder.end() ? nullptr : &found->second;
  }

  void set(const Key& key, Value value) {
    if (empty()) pages_.push_back(std::make_shared<page>());
    const std::size_t number = page_for(key);
    const auto changed = std::make_shared<page>(*pages_[number]);
    changed->insert_or_assign(key, std::move(value));
    pages_[number] = changed;
    if (changed->size() <= largest_page) return;
    const auto middle = std::next(changed->begin(), largest_page / 2);
    pages_.insert(pages_.begin() + number + 1, std::make_shared<page>(middle, changed->end()));
    changed->erase(middle, changed->end());
  }

  void erase(const Key& key) {
    if (find(key) == nullptr) return;
    const auto holder = pages_.begin() + page_for(key);
    const auto changed = std::make_shared<page>(**holder);
    changed->erase(key);
    *holder = changed;
    if (changed->empty()) pages_.erase(holder);
  }

 private:
  static constexpr std::size_t largest_page = 128;

  /// The first that reaches the key, or else the last.
  std::size_t page_for(const Key& key) const {
    return std::partition_point(pages_.begin(), pages_.end() - 1,
                                [&](const auto& each) { return each->rbegin()->first < key; }) -
           pages_.begin();
  }

  page_list pages_;
};

}  // namespace sixty
