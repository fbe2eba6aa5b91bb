#include "actors/lib/functions/kernel_families.hpp"
#include "actors/lib/values/variant.hpp"

namespace sixty::functions {
namespace {

using std::string_view;

/// Calls `visit` with a zero of the C++ type that holds a column's values.
template <class Visitor>
quick_way with_held_type(const sql_type& type, const Visitor& visit) {
  return type.held_as() == layout::bytes ? visit(string_view()) : with_element_type(type.held_as(), visit);
}

template <class T>
quick_way wrapping_way(const std::string& header) {
  return [header](column_work& work) {
    const T* const given = work.flat<T>(0);
    auto* const results = work.results<string_view>();
    for (std::size_t row = 0; row < work.rows(); ++row) {
      string_view held(reinterpret_cast<const char*>(given + row), sizeof(T));
      if constexpr (std::is_same_v<T, string_view>) held = given[row];
      char* const to = work.room_for(header.size() + held.size());
      copy_with_slack(std::ranges::copy(header, to).out, held.data(), held.size());
      results[row] = work.take(header.size() + held.size());
    }
  };
}

/// It takes the variants that hold just the type that is wanted.
template <class T>
quick_way opening_way(const std::string& header) {
  return [header](column_work& work) {
    const auto variants = work.texts(0);
    T* const results = work.results<T>();
    for (std::size_t row = 0; row < variants.size(); ++row) {
      if (work.is_null(row) || !variants[row].starts_with(header)) {
        work.decline(row);
      } else if constexpr (std::is_same_v<T, string_view>) {
        results[row] = variants[row].substr(header.size());
      } else {
        results[row] = load<T>(variants[row].data() + header.size());
      }
    }
  };
}

}  // namespace

quick_way variant_way(const scalar& call) {
  const bool opens = call.operands[0].type.is_variant();
  if (opens && call.type.is_variant()) return {};
  const sql_type& base = opens ? call.type : call.operands[0].type;
  return with_held_type(base, [opens, header = values::variant_header(base)]<class T>(T) {
    return opens ? opening_way<T>(header) : wrapping_way<T>(header);
  });
}

}  // namespace sixty::functions
