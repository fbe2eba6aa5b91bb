#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace sixty::values {

/// What `hash_value` gives for each of these texts, which have to have slack.
void hash_texts(std::span<const std::string_view> texts, std::uint64_t* hashes);

}  // namespace sixty::values
