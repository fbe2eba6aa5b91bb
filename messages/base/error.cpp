#include "messages/base/error.hpp"

#include <system_error>

namespace sixty {

void fail_with(errc number, fmt::string_view format, fmt::format_args arguments) {
  throw failure({number, fmt::vformat(format, arguments)});
}

error current_error() {
  try {
    throw;
  } catch (const failure& known) {
    return known.cause();
  } catch (const std::bad_alloc&) {
    return {errc::out_of_memory, "The machine ran out of memory. Lower node.memory, or run less at once."};
  } catch (const std::system_error& refused) {
    return {errc::io_failed, refused.what()};
  } catch (const std::exception& unexpected) {
    return {errc::internal, fmt::format("Internal error: {}", unexpected.what())};
  }
}

}  // namespace sixty
