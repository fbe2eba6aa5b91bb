#pragma once

#include <string>

#include "runtime/client/protocol.hpp"

namespace sixty {

std::string to_json(const protocol::cell& value);
/// A report as an object with the fields that it has on the wire.
std::string report_to_json(const protocol::reply& report);

}  // namespace sixty
