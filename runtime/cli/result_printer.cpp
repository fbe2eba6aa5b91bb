#include "runtime/cli/result_printer.hpp"

#include <unistd.h>

#include <algorithm>

#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"
#include "runtime/cli/row_formats.hpp"
#include "runtime/cli/row_writer.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/json.hpp"

namespace sixty::cli {
namespace {

std::string text_of(const protocol::cell& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return "NULL";
}

template <class Items, class Spelling>
std::string joined(const Items& items, std::string_view separator, const Spelling& spell) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const auto& item : items) parts.push_back(spell(item));
  return join(parts, separator);
}

class table_printer : public result_printer {
 public:
  table_printer(text_output write, bool counts_rows) : write_(std::move(write)), counts_rows_(counts_rows) {}

  void begin_result(const std::vector<result_column>& columns) override {
    end_result();
    if (std::exchange(has_printed_, true)) write_("\n");
    waiting_.emplace_back();
    for (const auto& [name, type] : columns) {
      const auto id = find_type(type.substr(0, type.find('(')));
      columns_.push_back({0, id && sql_type::of(*id).is_number()});
      waiting_[0].push_back(printable(name));
    }
  }

  void add_rows(std::vector<protocol::row> rows) override {
    for (const auto& row : rows) {
      auto& texts = waiting_.emplace_back();
      for (const auto& value : row) texts.push_back(printable(text_of(value)));
    }
    rows_ += rows.size();
    if (rows_ >= rows_for_widths) write_waiting();
  }

  void add_message(std::string text) override {
    end_result();
    result_printer::add_message(std::move(text));
  }

  bool wants_plans_as_trees() const override { return is_terminal(STDOUT_FILENO); }

  void end_batch(const std::optional<error>& fault) override {
    if (fault && !columns_.empty()) write_waiting();
    if (fault) columns_.clear();  // A count would make a cut-off result look whole.
    end_result();
  }

 private:
  static constexpr std::size_t rows_for_widths = 1000;
  static constexpr std::size_t widest_padded = 80;

  struct column {
    std::size_t width = 0;
    bool aligns_right = false;
  };

  void write_line(const std::vector<std::string>& texts) const {
    std::string line;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const std::string padding(columns_[i].width - std::min(display_width(texts[i]), columns_[i].width),
                                ' ');
      line +=
          (i > 0 ? "  " : "") +
          (columns_[i].aligns_right ? padding + texts[i] : texts[i] + (i + 1 < texts.size() ? padding : ""));
    }
    write_(line + "\n");
  }

  void write_waiting() {
    if (!std::exchange(has_header_, true)) {
      std::vector<std::string> rules;
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        for (const auto& texts : waiting_) {
          columns_[i].width =
              std::max(columns_[i].width, std::clamp<std::size_t>(display_width(texts[i]), 1, widest_padded));
        }
        rules.emplace_back(columns_[i].width, '-');
      }
      waiting_.insert(waiting_.begin() + 1, std::move(rules));
    }
    for (const auto& texts : std::exchange(waiting_, {})) write_line(texts);
  }

  void end_result() {
    if (!columns_.empty()) write_waiting();
    if (!columns_.empty() && counts_rows_) write_(fmt::format("({})\n", counted(rows_, "row")));
    columns_.clear();
    rows_ = 0;
    has_header_ = false;
  }

  text_output write_;
  bool counts_rows_;
  bool has_printed_ = false;
  bool has_header_ = false;
  std::vector<column> columns_;
  std::vector<std::vector<std::string>> waiting_;
  std::uint64_t rows_ = 0;
};

class csv_printer : public result_printer, column_sink {
 public:
  explicit csv_printer(text_output write) : write_(std::move(write)) {}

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
  row_writer<csv_rows> rows_{[this](const csv_rows& text) { take(text); }};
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

std::unique_ptr<result_printer> make_printer(output_format format, text_output write, bool counts_rows) {
  if (format == output_format::json) return std::make_unique<json_printer>(std::move(write));
  if (format == output_format::csv) return std::make_unique<csv_printer>(std::move(write));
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
