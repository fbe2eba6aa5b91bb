#include "actors/lib/text/column_words.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

/// These end a name whatever is before them, even with no break, as in "nickname".
constexpr auto endings =
    std::to_array<std::string_view>({"name", "code", "number", "address", "status", "price", "amount",
                                     "description", "category", "quantity", "email"});

/// These end the names of places and firms too, such as "Mexico City".
constexpr auto place_words =
    std::to_array<std::string_view>({"street", "town", "city", "county", "state", "region", "country",
                                     "place", "land", "company", "team", "stadt", "stad", "ville", "straße"});

/// These are common values too.
constexpr auto value_words = std::to_array<std::string_view>(
    {"user",     "customer", "client",      "employee", "person",  "owner",   "author",  "manager",
     "supplier", "vendor",   "buyer",       "seller",   "member",  "student", "teacher", "patient",
     "player",   "sender",   "recipient",   "agent",    "artist",  "contact", "account", "phone",
     "item",     "product",  "store",       "shop",     "office",  "branch",  "site",    "group",
     "key",      "note",     "comment",     "label",    "title",   "field",   "year",    "month",
     "day",      "time",     "class",       "job",      "subject", "message", "text",    "source",
     "target",   "origin",   "destination", "kunde",    "cliente", "klant",   "kund",    "klient",
     "клиент",   "客户"});

constexpr auto other_words = std::to_array<std::string_view>(
    {"id",       "date",       "type",    "department", "location", "postcode",    "zip",        "sku",
     "brand",    "value",      "qty",     "column",     "gender",   "sex",         "age",        "role",
     "language", "currency",   "colour",  "color",      "url",      "nationality", "occupation", "province",
     "district", "birthplace", "ort",     "adresse",    "datum",    "betrag",      "artikel",    "nom",
     "prénom",   "pays",       "produit", "nombre",     "apellido", "ciudad",      "país",       "fecha",
     "producto", "nome",       "cognome", "città",      "cidade",   "naam",        "plaats",     "namn",
     "navn",     "nazwa",      "miasto",  "имя",        "фамилия",  "город",       "название",   "姓名",
     "名称",     "城市",       "名前",    "氏名",       "住所",     "이름",        "도시"});

constexpr auto qualifiers =
    std::to_array<std::string_view>({"home",  "work", "birth", "billing", "shipping", "ship",    "delivery",
                                     "sales", "cust", "emp",   "prod",    "order",    "from",    "to",
                                     "start", "end",  "due",   "hire",    "created",  "payment", "invoice"});

bool is_among(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::any_of(words, [&](std::string_view each) {
    if (each.ends_with('y') && word.ends_with("ies"))
      return each.substr(0, each.size() - 1) == word.substr(0, word.size() - 3);
    if (!word.starts_with(each)) return false;
    const std::string_view rest = word.substr(each.size());
    return rest.empty() || rest == (each.ends_with('s') || each.ends_with("ch") ? "es" : "s");
  });
}

bool is_never_value(std::string_view word) {
  return is_among(endings, word) || is_among(place_words, word) || is_among(other_words, word);
}

bool is_column_word(std::string_view word) { return is_never_value(word) || is_among(value_words, word); }

/// Where the last word of "unit price", "unit_price" or "unitPrice" starts.
std::size_t last_word_of(std::string_view name) {
  const std::size_t start = name.find_last_of(" _.") + 1;
  for (std::size_t i = name.size(); i > start + 1; --i) {
    if (ascii_lower(name[i - 1]) != name[i - 1] && name[i - 2] >= 'a' && name[i - 2] <= 'z') return i - 1;
  }
  return start;
}

/// As "hometown" and "home town" are.
bool is_compound(std::string_view name) {
  if (name == "suriname") return false;
  for (std::size_t i = 2; i + 1 < name.size(); ++i) {
    const std::string_view head = trim(name.substr(0, i));
    const std::string_view tail = name.substr(i);
    if (is_among(endings, tail) ||
        (is_column_word(tail) && (is_among(qualifiers, head) || is_column_word(head)))) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool is_column_name(std::string_view field) {
  constexpr std::size_t longest_name = 40;
  field = trim(field);
  if (field.empty() || field.size() > longest_name || is_digit(field[0]) ||
      field.find('@') != std::string_view::npos) {
    return false;
  }
  const std::string_view name = trim(field, " 0123456789_");
  const std::size_t start = last_word_of(name);
  const std::string last = to_lower(name.substr(start));
  const bool may_be_place = start > 0 && name[start - 1] == ' ' && is_among(place_words, last);
  return (is_column_word(last) && !may_be_place) || is_compound(to_lower(name));
}

bool has_column_names(const sampled_record& record) {
  const auto is_sure = [](const std::string& field) {
    return is_never_value(to_lower(trim(field))) ||
           (field.find('_') != std::string::npos &&
            is_never_value(to_lower(field.substr(last_word_of(field)))));
  };
  const auto names = std::ranges::count_if(record.fields, is_column_name);
  const auto others =
      std::ranges::count_if(record.fields, [](const auto& field) { return !field.empty(); }) - names;
  return names > others || (names == others && std::ranges::any_of(record.fields, is_sure));
}

}  // namespace sixty::text
