#pragma once

#include <string>

#include "messages/plan/stored_files.hpp"

// How a command reaches a store: with the credentials and endpoints of the usual environment variables.
namespace sixty::storage {

/// Those that this process has, as lines of NAME=VALUE. They are secret.
std::string store_variables();

/// A location that is no URL is a path on this machine.
store_path locate_by_variables(const std::string& location, const std::string& variables = store_variables());

}  // namespace sixty::storage
