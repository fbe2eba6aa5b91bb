#pragma once

#include <deque>
#include <initializer_list>
#include <set>
#include <stop_token>
#include <string_view>

#include "actors/lib/sql/parser/lexer.hpp"
#include "actors/lib/sql/parser/syntax.hpp"

namespace sixty::tsql {

inline constexpr std::uint32_t max_nesting = 256;
inline constexpr std::uint32_t max_tables = 256;

/// The parser's place in a batch. A `text` below is keywords or symbols separated by blanks, in any letter
/// case.
class token_stream {
 public:
  explicit token_stream(std::string_view batch) : batch_(batch), lexer_(batch) {}

  const token& peek(std::size_t ahead = 0);
  position where() { return peek().where; }
  token take();

  bool at(std::string_view text, std::size_t ahead = 0);
  bool at_any(std::initializer_list<std::string_view> texts, std::size_t ahead = 0);
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// Throws "unsupported" if one of these comes next.
  void refuse(std::initializer_list<std::string_view> texts);

  bool at_name(std::size_t ahead = 0);
  bool at_string();
  /// Whether a statement comes next that starts with a word that could otherwise be taken for an alias.
  bool at_unreserved_statement();
  identifier take_name();
  /// In parentheses.
  std::vector<identifier> take_names();
  dotted_name take_dotted_name();
  std::int64_t take_integer();
  [[noreturn]] void fail_syntax(std::string_view expected);

  /// Counts one level of the parser's recursion while it lives.
  class nesting {
   public:
    explicit nesting(token_stream& tokens);
    nesting(const nesting&) = delete;
    ~nesting() { --tokens_.depth_; }

   private:
    token_stream& tokens_;
  };

  /// The batch's text from `offset` up to the next token.
  std::string text_since(std::size_t offset);
  /// Throws unless it has been declared.
  std::string take_variable();
  /// A table's name, or a table variable's.
  dotted_name take_table_name();
  std::int64_t take_signed_integer();

  /// Marks something that sixty takes and Synapse does not.
  void note_extension(position where, std::string what) { extensions.push_back({std::move(what), where}); }
  /// The same, if one of these comes next.
  void note_if_at(std::initializer_list<std::string_view> texts);

  std::vector<identifier> extensions;
  /// Set for a check, which goes on after a statement that it cannot read, and lists the built-in functions
  /// that are called and the tables that are read.
  struct findings {
    std::vector<error> faults;
    std::vector<identifier> functions;
    std::vector<dotted_name> sources;
  }* found = nullptr;
  bool is_in_function = false;
  /// By name_key.
  std::set<std::string> variables;
  std::set<std::string> table_variables;
  /// QUOTED_IDENTIFIER
  bool quotes_names = true;
  std::stop_token cancel;
  // How many of each have been read.
  std::size_t queries = 0;
  std::size_t calls = 0;
  std::size_t texts_in_double_quotes = 0;

 private:
  std::string_view batch_;
  lexer lexer_;
  std::deque<token> ahead_;
  std::uint32_t depth_ = 0;
};

[[noreturn]] void fail_too_deep(position where);

/// One or more of what `read` reads, separated by commas.
template <class Reader>
auto comma_separated(token_stream& tokens, const Reader& read) {
  std::vector<decltype(read())> items;
  do {
    items.push_back(read());
  } while (tokens.accept(","));
  return items;
}

template <class Reader>
auto parenthesized_list(token_stream& tokens, const Reader& read) {
  tokens.expect("(");
  auto items = comma_separated(tokens, read);
  tokens.expect(")");
  return items;
}

}  // namespace sixty::tsql
