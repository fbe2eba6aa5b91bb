#include "messages/load_options.hpp"

#include "messages/base/words.hpp"

namespace sixty {

std::string encoding_named(std::string_view name) {
  return same_word(name, "UTF16") ? "UTF-16LE" : same_word(name, "ASCII") ? "UTF-8" : std::string(name);
}

}  // namespace sixty
