#include "actors/control/tsql/parse_window.hpp"

#include <limits>

#include "actors/control/tsql/parse_expression.hpp"
#include "actors/control/tsql/parse_query.hpp"

namespace sixty::tsql {
namespace {

std::optional<std::int64_t> parse_bound(token_stream& tokens, std::string_view unbounded, bool counts_rows) {
  if (tokens.accept(unbounded)) return std::nullopt;
  if (tokens.accept("CURRENT ROW")) return 0;
  if (!counts_rows) tokens.fail_syntax(fmt::format("{} or CURRENT ROW; only ROWS takes a number", unbounded));
  const std::int64_t rows =
      std::min<std::int64_t>(tokens.take_integer(), std::numeric_limits<std::int32_t>::max());
  if (tokens.accept("FOLLOWING")) return rows;
  tokens.expect("PRECEDING");
  return -rows;
}

window_frame parse_frame(token_stream& tokens) {
  const position where = tokens.where();
  window_frame frame{tokens.at("ROWS")};
  tokens.take();
  const bool has_end = tokens.accept("BETWEEN");
  frame.start = parse_bound(tokens, "UNBOUNDED PRECEDING", frame.counts_rows);
  if (has_end) {
    tokens.expect("AND");
    frame.end = parse_bound(tokens, "UNBOUNDED FOLLOWING", frame.counts_rows);
  }
  if (frame.start && frame.end && *frame.start > *frame.end) {
    fail_at(where, errc::bad_window, "The window's frame ends before it starts.");
  }
  return frame;
}

}  // namespace

window_clause parse_window(token_stream& tokens) {
  window_clause window;
  tokens.expect("(");
  if (tokens.accept("PARTITION BY")) {
    window.partition_by = comma_separated(tokens, [&] { return parse_expression(tokens); });
  }
  if (tokens.accept("ORDER BY")) {
    window.order_by = parse_order_items(tokens);
    if (tokens.at("ROWS") || tokens.at("RANGE")) window.frame = parse_frame(tokens);
  }
  tokens.expect(")");
  return window;
}

}  // namespace sixty::tsql
