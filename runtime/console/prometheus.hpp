#pragma once

#include "runtime/client/connection.hpp"

namespace sixty {

/// The nodes, the mailboxes and the running jobs, in Prometheus's text format.
std::string prometheus_text(connection& session);

}  // namespace sixty
