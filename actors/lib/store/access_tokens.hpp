#pragma once

#include "actors/lib/store/http.hpp"

namespace sixty::storage {

/// A token for Azure Storage, for a service principal or this machine's managed identity. The process keeps
/// it until shortly before it expires.
std::string access_token(const store_credential& credential, const http_limits& limits);

}  // namespace sixty::storage
