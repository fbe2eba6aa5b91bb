#include "runtime/console/http.hpp"

#include <charconv>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::http {

// Through a provider, since the library would otherwise compress it, slowly.
void answer(response& to, int status, const char* type, std::string body) {
  to.status = status;
  const std::size_t size = body.size();
  to.set_content_provider(
      size, type, [body = std::move(body)](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return offset <= body.size() && length <= body.size() - offset &&
               sink.write(body.data() + offset, length);
      });
}

void stream(response& to, const char* type, std::function<void(httplib::DataSink&)> produce) {
  to.set_chunked_content_provider(
      type, [produce = std::move(produce)](std::size_t /*offset*/, httplib::DataSink& sink) {
        if (attempt([&] { produce(sink); })) return false;
        sink.done();
        return true;
      });
}

void send(httplib::DataSink& sink, std::string_view bytes) {
  // An empty write would end the answer.
  if (!bytes.empty() && !sink.write(bytes.data(), bytes.size()))
    fail(errc::not_connected, "The page has gone.");
}

std::string token_of(const request& asked) {
  return replace_all(asked.get_header_value("Authorization"), "Bearer ", "");
}

std::optional<std::uint64_t> number_in(const request& asked, const std::string& name) {
  const std::string text = asked.get_param_value(name);
  if (text.empty()) return std::nullopt;
  std::uint64_t number = 0;
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (fault != std::errc() || end != text.data() + text.size())
    throw refusal(400, fmt::format("The value of {} has to be a whole number.", name));
  return number;
}

}  // namespace sixty::http
