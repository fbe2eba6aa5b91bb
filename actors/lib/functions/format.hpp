#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "actors/lib/functions/culture.hpp"
#include "messages/types/value.hpp"

namespace sixty::functions {

/// One of .NET's format strings, read once for the values of one type.
class value_format {
 public:
  virtual ~value_format() = default;
  /// False if the value cannot have the format.
  virtual bool append(const value& given, std::string& text) const = 0;
  /// It is for a date, and shows nothing of its time.
  virtual bool shows_only_day() const { return false; }
};

std::unique_ptr<value_format> make_format(const sql_type& type, std::string_view format,
                                          const culture& local);
std::unique_ptr<value_format> make_number_format(const sql_type& type, std::string_view format,
                                                 const culture& local);

/// Removes the start of a custom format that stands for itself, one character or a quoted run, and gives its
/// text.
std::string_view take_format_literal(std::string_view& format);

}  // namespace sixty::functions
