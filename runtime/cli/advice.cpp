// The commands that judge how tables are distributed.
#include "messages/base/text_literal.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"
#include "runtime/cli/result_printer.hpp"
#include "runtime/cli/target.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/collected_results.hpp"
#include "runtime/client/json.hpp"

namespace sixty::cli {
namespace {

using result = collected_results::result;

const protocol::cell& cell_of(const result& from, const protocol::row& row, std::string_view column) {
  return row.at(std::ranges::find(from.columns, column, &result_column::name) - from.columns.begin());
}

std::vector<std::string> as_objects(const result& from) {
  std::vector<std::string> objects;
  for (const auto& row : from.rows) {
    std::vector<std::string> fields;
    fields.reserve(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      fields.push_back(fmt::format("{}:{}", to_json(from.columns[i].name), to_json(row[i])));
    }
    objects.push_back(fmt::format("{{{}}}", join(fields, ",")));
  }
  return objects;
}

void print_columns(const result& from, const std::vector<std::string_view>& names) {
  result shown{.rows = std::vector<protocol::row>(from.rows.size())};
  for (const std::string_view name : names) {
    shown.columns.push_back(*std::ranges::find(from.columns, name, &result_column::name));
    for (std::size_t i = 0; i < from.rows.size(); ++i) {
      shown.rows[i].push_back(cell_of(from, from.rows[i], name));
    }
  }
  print_rows(output_format::table, print, shown.columns, std::move(shown.rows));
}

void print_findings(const result& report, const protocol::row& row) {
  const auto text = [&](std::string_view column) {
    return std::get_if<std::string>(&cell_of(report, row, column));
  };
  std::vector<std::string> findings;
  if (text("cause") != nullptr) findings.push_back("It is skewed. " + *text("cause"));
  if (cell_of(report, row, "is_rising") == protocol::cell(std::int64_t{1})) {
    findings.push_back(fmt::format("Its waste is rising: by {} points lately.",
                                   to_json(cell_of(report, row, "waste_change"))));
  }
  if (text("full_at") != nullptr) {
    findings.push_back(fmt::format("At this rate its fullest distribution reaches its capacity at {} UTC.",
                                   *text("full_at")));
  }
  if (text("full_at_if_even") != nullptr) {
    findings.push_back(fmt::format("Without skew, that would be at {}.", *text("full_at_if_even")));
  }
  if (!findings.empty()) {
    print(fmt::format("\n{}\n  {}\n", printable(*text("table")), printable(join(findings, " "))));
  }
}

}  // namespace

int skew(const target_options& target, const std::string& table, output_format format) {
  const std::string name = text_literal(table);
  warehouse opened(target, if_not_running::embed);
  // sp_spaceused is there for its error, which names the nearest table.
  result report = fetch_all(
      opened.session(),
      fmt::format(
          "{} SELECT COALESCE(table_name, '(warehouse)') [table], distribution, rows, bytes, max_rows, "
          "max_bytes, used_distributions, wasted_rows, wasted_bytes, wasted_percent, "
          "is_skewed, waste_change, is_rising, full_at, full_at_if_even, cause FROM sys.sixty_skew {} ORDER "
          "BY IIF(object_id IS NULL, 1, 0), wasted_rows DESC, 1",
          table.empty() ? "" : fmt::format("EXEC sp_spaceused {};", name),
          table.empty() ? "" : fmt::format("WHERE object_id IS NULL OR object_id = OBJECT_ID({})", name)));
  if (format == output_format::json) {
    auto objects = as_objects(report);
    const std::string total = std::move(objects.back());
    objects.pop_back();
    print(fmt::format("{{\"tables\":[{}],\"total\":{}}}\n", join(objects, ","), total));
  } else if (format == output_format::csv) {
    print_rows(format, print, report.columns, std::move(report.rows));
  } else {
    print_columns(report, {"table", "distribution", "rows", "bytes", "max_rows", "used_distributions",
                           "wasted_rows", "wasted_bytes", "wasted_percent"});
    for (const auto& row : report.rows) print_findings(report, row);
  }
  return success;
}

int advise(const target_options& target, output_format format) {
  result advice = fetch_all(warehouse(target, if_not_running::embed).session(), "EXEC sp_sixty_advise");
  if (format == output_format::json) {
    print(fmt::format("{{\"advice\":[{}]}}\n", join(as_objects(advice), ",")));
  } else if (format == output_format::csv) {
    print_rows(format, print, advice.columns, std::move(advice.rows));
  } else if (advice.rows.empty()) {
    print("No table is skewed, and no change would save the recorded queries a move.\n");
  } else {
    for (const auto& row : advice.rows) {
      const auto text = [&](std::string_view column) {
        return printable(std::get<std::string>(cell_of(advice, row, column)));
      };
      if (const auto* seconds = std::get_if<double>(&cell_of(advice, row, "seconds_saved"))) {
        print(
            fmt::format("{}: a new materialized view\n  {}\n  They would have taken {:.2g} s less.\n  {}\n\n",
                        text("table"), text("reason"), *seconds, text("script")));
        continue;
      }
      print(fmt::format(
          "{}: {}, in place of {}\n  {}\n  It would waste {}% of its room, and the recorded queries would "
          "have moved {} less.\n  {}\n\n",
          text("table"), text("distribution"), text("current"), text("reason"),
          to_json(cell_of(advice, row, "wasted_percent")),
          readable_size(std::get<std::int64_t>(cell_of(advice, row, "bytes_saved"))), text("script")));
    }
  }
  return success;
}

}  // namespace sixty::cli
