#include "runtime/console/page.hpp"

#include <fmt/format.h>

// What the build made of web/. The assembler finds the files on its include path.
asm(R"(
  .pushsection .rodata
  console_script: .incbin "main.js"
  .byte 0
  console_styles: .incbin "main.css"
  .byte 0
  .popsection
)");
extern "C" [[gnu::visibility("hidden")]] const char console_script[];
extern "C" [[gnu::visibility("hidden")]] const char console_styles[];

namespace sixty {

std::string console_page(const std::string& nonce) {
  return fmt::format(
      R"(<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)"
      R"(<title>sixty</title><link rel="icon" href="data:,"><style nonce="{0}">{1}</style><body><script nonce="{0}">{2}</script></body></html>)",
      nonce, &console_styles[0], &console_script[0]);
}

}  // namespace sixty
