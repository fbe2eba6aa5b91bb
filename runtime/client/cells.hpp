#pragma once

#include "actors/lib/text/shown_cells.hpp"
#include "runtime/client/protocol.hpp"

namespace sixty::protocol {

using text::most_plain_size;
using text::write_rows;

template <class Format>
void write_rows(const result_rows& given, Format& out) {
  text::write_rows(given.rows, given.types, out);
}

}  // namespace sixty::protocol
