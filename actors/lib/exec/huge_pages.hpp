#pragma once

#include <sys/mman.h>

#include <vector>

#include "messages/base/bytes.hpp"

namespace sixty::exec {

/// Makes a table that is read at random `count` copies of `element`. A large one asks for huge pages, since
/// it would otherwise miss the cache of addresses on every read, and fault on every page.
template <class T>
void refill_table(std::vector<T>& table, std::size_t count, T element) {
  constexpr std::uintptr_t huge_page = 2 * mebibyte;
  if (count > table.capacity()) {
    table = std::vector<T>();
    table.reserve(count);
    char* start = reinterpret_cast<char*>(table.data());
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(start) % huge_page;
    const std::size_t bytes = count * sizeof(T);
    if (bytes >= 2 * huge_page)
      ::madvise(start + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
  }
  table.assign(count, element);
}

}  // namespace sixty::exec
