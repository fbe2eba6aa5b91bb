#pragma once

#include <stop_token>

#include "messages/base/error.hpp"

namespace sixty::tsql {

/// Reading and planning a huge statement can take seconds, so every stage asks this often.
inline void stop_if_cancelled(const std::stop_token& cancel) {
  if (cancel.stop_requested()) fail(errc::cancelled, "The job was cancelled.");
}

}  // namespace sixty::tsql
