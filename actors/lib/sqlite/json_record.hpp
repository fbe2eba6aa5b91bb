#pragma once

#include <nlohmann/json.hpp>

#include "messages/base/words.hpp"

// A record with SIXTY_FIELDS, stored as JSON. A field that the text lacks keeps its default.
namespace sixty::sqlite::json_record {

using json = nlohmann::json;

template <class Record>
void for_each_field(Record& record, const auto& visit) {
  static const auto names = split(Record::field_names, ',');
  std::apply(
      [&, name = names.begin()](auto&... field) mutable { (visit(std::string(trim(*name++)), field), ...); },
      record.fields());
}

template <class T>
json encode(const T& value) {
  json made;
  if constexpr (requires { value.fields(); }) {
    for_each_field(value, [&](const std::string& name, const auto& field) { made[name] = encode(field); });
  } else if constexpr (requires { value.has_value(); }) {
    if (value) made = encode(*value);
  } else if constexpr (requires(T list) { list.emplace_back(); }) {
    for (const auto& each : value) made.push_back(encode(each));
  } else {
    made = value;
  }
  return made;
}

template <class T>
void decode(const json& stored, T& value) {
  if (stored.is_null()) return;
  if constexpr (requires { value.fields(); }) {
    for_each_field(value, [&](const std::string& name, auto& field) {
      if (stored.contains(name)) decode(stored[name], field);
    });
  } else if constexpr (requires { value.has_value(); }) {
    decode(stored, value.emplace());
  } else if constexpr (requires { value.emplace_back(); }) {
    for (const auto& each : stored) decode(each, value.emplace_back());
  } else {
    stored.get_to(value);
  }
}

template <class Record>
std::string to_text(const Record& record) {
  return encode(record).dump(-1, ' ', false, json::error_handler_t::replace);
}

template <class Record>
Record from_text(const std::string& text) {
  Record record;
  decode(json::parse(text), record);
  return record;
}

}  // namespace sixty::sqlite::json_record
