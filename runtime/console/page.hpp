#pragma once

#include <string>

namespace sixty {

/// The whole console as one document. Its script and its styles carry the nonce.
std::string console_page(const std::string& nonce);

}  // namespace sixty
