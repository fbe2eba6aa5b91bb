#include "actors/lib/segment/slab.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace sixty::parquet {
namespace {

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

slab::slab(std::size_t size) : size_(round_up(size, ::getpagesize())) {
  // A huge page has to be aligned, so this maps one more and trims both ends.
  void* mapped =
      ::mmap(nullptr, size_ + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t skipped = round_up(address, huge_page) - address;
  start_ = static_cast<char*>(mapped) + skipped;
  if (skipped > 0) ::munmap(mapped, skipped);
  ::munmap(start_ + size_, huge_page - skipped);
  ::madvise(start_, size_, MADV_HUGEPAGE);
}

slab::~slab() { ::munmap(start_, size_); }

}  // namespace sixty::parquet
