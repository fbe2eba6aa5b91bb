#include "actors/lib/functions/digests.hpp"
#include "actors/lib/functions/json_text.hpp"
#include "actors/lib/functions/kernel_families.hpp"
#include "actors/lib/values/binary_forms.hpp"
#include "actors/lib/values/text_hash.hpp"
#include "messages/base/error.hpp"

namespace sixty::functions {
namespace {

using std::string_view;

void is_json(column_work& work) {
  const auto texts = work.texts(0);
  std::ranges::transform(texts, work.results<std::uint8_t>({{0, 1}}), json::is_document);
}

/// JSON_VALUE, JSON_QUERY, or a column of OPENJSON's, whose row is known to be well formed.
quick_way path_way(const scalar& call, bool wants_container, bool is_checked) {
  const value* written = constant_operand(call, 1);
  std::optional<json::path> parsed;
  if (written == nullptr || attempt([&] { parsed.emplace(written->bytes); })) return {};
  return [=, path = *parsed, longest = longest_of(call.type)](column_work& work) {
    const auto texts = work.texts(0);
    auto* const results = work.results<string_view>();
    for (std::size_t row = 0; row < texts.size(); ++row) {
      results[row] = texts[row];
      if (work.is_null(row)) continue;
      const auto part = is_checked ? path.follow(texts[row]) : path.find_in(texts[row]);
      const bool is_wanted = part && *part != "null" && json::is_container(*part) == wants_container;
      if (is_wanted ? part->size() > longest : path.is_strict) {
        work.decline(row);
      } else if (!is_wanted) {
        work.set_null(row);
      } else if (const auto plain = json::plainly_unquoted(*part)) {
        results[row] = *plain;
      } else {
        results[row] = work.keep(json::unquoted(*part));
      }
    }
  };
}

quick_way digest_way(const scalar& call) {
  const value* name = constant_operand(call, 0);
  const sql_type& type = call.operands[1].type;
  std::optional<digest> chosen;
  if (name == nullptr || !type.has_length() || attempt([&] { chosen = find_digest(name->bytes); }) || !chosen)
    return {};
  return [type, chosen = *chosen](column_work& work) {
    const auto texts = work.texts(1);
    auto* const results = work.results<string_view>();
    std::string scratch;
    for (std::size_t row = 0; row < texts.size(); ++row) {
      chosen.write(
          type.is_text() ? values::encoded_text(texts[row], type.is_national(), scratch) : texts[row],
          work.room_for(chosen.size));
      results[row] = work.take(chosen.size);
    }
  };
}

void key_hash(column_work& work) {
  values::hash_texts(work.texts(0), reinterpret_cast<std::uint64_t*>(work.results<std::int64_t>()));
}

}  // namespace

quick_way json_way(const scalar& call) {
  if (call.function == "ISJSON") return is_json;
  if (call.function == "JSON_VALUE" || call.function == "JSON_QUERY")
    return path_way(call, call.function == "JSON_QUERY", false);
  const value* as_json = call.function == "json_column" ? constant_operand(call, 2) : nullptr;
  return as_json != nullptr ? path_way(call, as_json->exact != 0, true) : quick_way();
}

quick_way hash_way(const scalar& call) {
  if (call.function == "key_hash" && call.operands[0].type.is_text()) return key_hash;
  return call.function == "HASHBYTES" ? digest_way(call) : quick_way();
}

}  // namespace sixty::functions
