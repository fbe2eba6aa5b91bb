#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Small helpers for keywords, and for the wording of messages.
namespace sixty {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_ascii_letter(char c) { return ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z'; }

std::string ascii_lower(std::string_view text);
std::string ascii_upper(std::string_view text);
/// Whether two keywords differ only in the case of ASCII letters.
bool same_word(std::string_view left, std::string_view right);

std::string_view trim(std::string_view text, std::string_view blanks = " \t\r\n");
std::string_view trim_end(std::string_view text, char blank = ' ');
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// " Did you mean 'x'?" for the candidate nearest to `name`, or nothing if none is near.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates);

/// 1,234,567
std::string with_commas(std::uint64_t number);
/// "1 row", "2 rows"
std::string counted(std::uint64_t number, std::string_view noun);
/// 1.5 MiB
std::string readable_size(std::uint64_t bytes);

}  // namespace sixty
