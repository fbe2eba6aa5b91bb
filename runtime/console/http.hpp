#pragma once

#include <httplib.h>

#include <optional>

#include "messages/base/bytes.hpp"

// What the console's routes share.
namespace sixty::http {

using request = httplib::Request;
using response = httplib::Response;

inline constexpr const char* json_type = "application/json; charset=utf-8";
inline constexpr const char* text_type = "text/plain; charset=utf-8";
inline constexpr std::size_t largest_body = 4 * mebibyte;

/// Thrown by a route that has done nothing. The page shows its text.
struct refusal : std::runtime_error {
  refusal(int status, const std::string& text) : std::runtime_error(text), status(status) {}
  int status;
};

void answer(response& to, int status, const char* type, std::string body);
inline void answer_json(response& to, std::string body = "null") {
  answer(to, 200, json_type, std::move(body));
}
/// `produce` is called once the headers have gone, unless the page has too. If it throws, the connection is
/// cut, so that a part of the answer cannot pass for all of it.
void stream(response& to, const char* type, std::function<void(httplib::DataSink&)> produce);
/// Throws if the page has gone.
void send(httplib::DataSink& sink, std::string_view bytes);

std::string token_of(const request& asked);
/// Unset if it is missing or empty. Anything else but a whole number is refused.
std::optional<std::uint64_t> number_in(const request& asked, const std::string& name);

}  // namespace sixty::http
