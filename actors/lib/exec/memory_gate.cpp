#include "actors/lib/exec/memory_gate.hpp"

namespace sixty::exec {

functions::memory_gate make_memory_gate(query_memory& memory) {
  return [&memory, held = std::make_shared<reservation>(memory),
          granted = std::size_t{0}](std::size_t bytes) mutable {
    if (bytes > std::max<std::size_t>(granted, mebibyte) && !memory.could_hold_more(bytes - granted))
      return false;
    held->force(bytes);
    granted = bytes;
    return true;
  };
}

}  // namespace sixty::exec
