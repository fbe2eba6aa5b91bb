#include "runtime/cli/result_printer.hpp"

#include <unistd.h>

#include <algorithm>

#include "messages/base/words.hpp"
#include "runtime/cli/aligned_rows.hpp"
#include "runtime/cli/row_writer.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/json.hpp"
#include "runtime/client/row_formats.hpp"

namespace sixty::cli {
namespace {

template <class Items, class Spelling>
std::string joined(const Items& items, std::string_view separator, const Spelling& spell) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const auto& item : items) parts.push_back(spell(item));
  return join(parts, separator);
}

/// The first rows wait until they have set the columns' widths.
class table_printer : public result_printer, column_sink {
 public:
  table_printer(text_output write, bool counts_rows) : write_(std::move(write)), counts_rows_(counts_rows) {}

  void begin_result(const std::vector<result_column>& columns) override {
    end_result();
    if (std::exchange(has_printed_, true)) write_("\n");
    for (const auto& [name, type] : columns) {
      const auto id = find_type(type.substr(0, type.find('(')));
      columns_.push_back({0, id && sql_type::of(*id).is_number()});
      names_.emplace_back(name);
    }
  }

  column_sink* for_columns() override { return this; }
  void add_columns(const result_rows& rows) override {
    count_ += rows.rows.rows;
    names_.empty() ? rows_.write(rows) : hold(rows);
  }
  void add_rows(std::vector<protocol::row> rows) override {
    count_ += rows.size();
    names_.empty() ? rows_.write_now(rows) : hold(std::move(rows));
  }

  void add_message(std::string text) override {
    end_result();
    result_printer::add_message(std::move(text));
  }

  bool wants_plans_as_trees() const override { return is_terminal(STDOUT_FILENO); }

  void end_batch(const std::optional<error>& fault) override {
    end_result(!fault);  // A count would make a cut-off result look whole.
  }

 private:
  static constexpr std::size_t rows_for_widths = 1000;
  static constexpr std::size_t widest_padded = 80;

  using some_rows = std::variant<std::vector<protocol::row>, result_rows>;

  void hold(some_rows rows) {
    waiting_.push_back(std::move(rows));
    if (count_ >= rows_for_widths) write_waiting();
  }

  void write_waiting() {
    waiting_.insert(waiting_.begin(), std::vector<protocol::row>(1, std::exchange(names_, {})));
    aligned_rows trial(columns_);
    trial.clear();
    for (const auto& each : waiting_)
      std::visit([&](const auto& rows) { protocol::write_rows(rows, trial); }, each);
    protocol::row rules;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].width = std::clamp<std::size_t>(trial.widest[i], 1, widest_padded);
      rules.emplace_back(std::string(columns_[i].width, '-'));
    }
    std::get<0>(waiting_[0]).push_back(std::move(rules));
    for (const auto& each : std::exchange(waiting_, {})) {
      std::visit([&](const auto& rows) { rows_.write_now(rows); }, each);
    }
  }

  void end_result(bool is_whole = true) {
    if (!names_.empty()) write_waiting();
    rows_.finish();
    if (!columns_.empty() && counts_rows_ && is_whole) write_(fmt::format("({})\n", counted(count_, "row")));
    columns_.clear();
    count_ = 0;
  }

  text_output write_;
  bool counts_rows_;
  bool has_printed_ = false;
  std::vector<aligned_column> columns_;
  /// Until they have been written.
  protocol::row names_;
  std::vector<some_rows> waiting_;
  std::uint64_t count_ = 0;
  row_writer<aligned_rows> rows_{[this](const aligned_rows& text) { write_(text.written.view()); }, columns_};
};

class csv_printer : public result_printer, column_sink {
 public:
  csv_printer(text_output write, csv_style style)
      : write_(std::move(write)), rows_([this](const csv_rows& text) { take(text); }, style) {
    if (style.is_for_spreadsheet) write_("\xEF\xBB\xBF");
  }

  void begin_result(const std::vector<result_column>& columns) override {
    rows_.finish();
    if (std::exchange(has_printed_, true)) write_("\n");
    protocol::row names;
    for (const auto& column : columns) names.emplace_back(column.name);
    add_rows({std::move(names)});
    null_rows_ = 0;
  }

  column_sink* for_columns() override { return this; }
  void add_columns(const result_rows& rows) override { rows_.write(rows); }
  void add_rows(std::vector<protocol::row> rows) override { rows_.write_now(rows); }

  void add_message(std::string text) override {
    rows_.finish();
    result_printer::add_message(std::move(text));
  }

  void end_batch(const std::optional<error>& /*fault*/) override {
    rows_.finish();
    // An empty line tells the loader that these are rows, and not what a spreadsheet fills a file up with.
    if (std::exchange(null_rows_, 0) < 2 || !ends_in_null_row_) return;
    write_("\n");
    has_printed_ = false;
  }

 private:
  void take(const csv_rows& text) {
    if (text.written.size() == 0) return;
    null_rows_ += text.null_rows;
    ends_in_null_row_ = text.ends_in_null_row;
    write_(text.written.view());
  }

  text_output write_;
  bool has_printed_ = false;
  bool ends_in_null_row_ = false;
  std::size_t null_rows_ = 0;
  row_writer<csv_rows> rows_;
};

/// One line for each batch.
class json_printer : public result_printer, column_sink {
 public:
  explicit json_printer(text_output write) : write_(std::move(write)) {}

  void begin_result(const std::vector<result_column>& columns) override {
    rows_.finish();
    write_(std::exchange(in_result_, true) ? "]}, " : R"({"results": [)");
    write_(fmt::format(
        R"({{"columns": [{}], "rows": [)", joined(columns, ", ", [](const result_column& column) {
          return fmt::format(R"({{"name": {}, "type": {}}})", to_json(column.name), to_json(column.type));
        })));
    has_rows_ = false;
  }

  column_sink* for_columns() override { return this; }
  void add_columns(const result_rows& rows) override { rows_.write(rows); }
  void add_rows(std::vector<protocol::row> rows) override { rows_.write_now(rows); }
  void add_message(std::string text) override { messages_.push_back(to_json(std::move(text))); }

  void end_batch(const std::optional<error>& fault) override {
    rows_.finish();
    write_(std::exchange(in_result_, false) ? "]}" : R"({"results": [)");
    write_(fmt::format("], \"messages\": [{}], \"error\": {}}}\n", join(std::exchange(messages_, {}), ", "),
                       fault ? fmt::format(R"({{"number": {}, "message": {}}})",
                                           static_cast<int>(fault->number), to_json(fault->message))
                             : "null"));
  }

 private:
  void take(const json_rows& text) {
    if (text.written.size() > 0) write_(text.written.view().substr(std::exchange(has_rows_, true) ? 0 : 2));
  }

  text_output write_;
  bool in_result_ = false;
  bool has_rows_ = false;
  std::vector<std::string> messages_;
  row_writer<json_rows> rows_{[this](const json_rows& text) { take(text); }};
};

}  // namespace

void result_printer::add_message(std::string text) { print_error(printable_lines(text) + "\n"); }

std::unique_ptr<result_printer> make_csv_printer(text_output write, csv_style style) {
  return std::make_unique<csv_printer>(std::move(write), style);
}

std::unique_ptr<result_printer> make_printer(output_format format, text_output write, bool counts_rows) {
  if (format == output_format::json) return std::make_unique<json_printer>(std::move(write));
  if (format == output_format::csv) return make_csv_printer(std::move(write), {});
  return std::make_unique<table_printer>(std::move(write), counts_rows);
}

void print_rows(output_format format, const text_output& write, const std::vector<result_column>& columns,
                std::vector<protocol::row> rows) {
  const auto printer = make_printer(format, write, false);
  printer->begin_result(columns);
  printer->add_rows(std::move(rows));
  printer->end_batch(std::nullopt);
}

}  // namespace sixty::cli
