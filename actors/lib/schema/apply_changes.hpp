#pragma once

#include <functional>
#include <span>

#include "messages/catalog/changes.hpp"
#include "messages/catalog/snapshot.hpp"

namespace sixty::schema {

/// Hears of each change once it has been made, after any others that it brought about.
using change_journal = std::function<void(const change::any&)>;

/// Throws if one no longer fits, because another commit came first. `next` is then of no use.
void apply_changes(std::span<const change::any> changes, snapshot& next,
                   const change_journal& journal = nullptr);

}  // namespace sixty::schema
