#pragma once

#include "actors/lib/os/file.hpp"
#include "messages/plan/text_format.hpp"

namespace sixty::text {

/// Where the first record starts that does so at or after that offset, or else the file's end.
///
/// Only the bytes nearby are read, so a line break within quotes can mislead it. But it depends on nothing
/// else, so the readers on both sides of a cut agree, and the one before finds out if they are wrong.
std::uint64_t likely_cut(const os::readable& file, std::uint64_t offset, const text_format& format);

/// The session then starts the statement again, and cuts no file.
[[noreturn]] void fail_cut_amiss();

}  // namespace sixty::text
