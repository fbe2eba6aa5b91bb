#include "actors/lib/exec/row_by_row.hpp"

#include <algorithm>

#include "actors/lib/exec/memory_gate.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;
using vectors::chunk_rows;

class filter final : public row_source {
 public:
  filter(query_context& query, const physical::filter& plan, source_ptr input)
      : input_(std::move(input)), test_(plan.conditions, make_memory_gate(query.memory)) {}

  void open() override { input_->open(); }

  chunk* next() override {
    while (chunk* rows = input_->next()) {
      const vectors::row_list passed = test_.select(*rows);
      if (passed.size() == rows->rows()) return rows;
      if (passed.empty()) continue;
      passed_.select(*rows, passed);
      return &passed_;
    }
    return nullptr;
  }

 private:
  source_ptr input_;
  functions::row_filter test_;
  chunk passed_;
};

std::vector<scalar> computed_among(const std::vector<scalar>& columns) {
  std::vector<scalar> computed;
  std::ranges::copy_if(columns, std::back_inserter(computed),
                       [](const scalar& each) { return !each.is_column(); });
  return computed;
}

/// It takes fewer rows at a time while the values that it makes are long.
class project final : public row_source {
 public:
  project(query_context& query, const physical::project& plan, source_ptr input)
      : query_(query), plan_(plan), input_(std::move(input)), computed_(computed_among(plan.columns)) {
    if (!computed_.empty()) evaluator_.emplace(computed_, make_memory_gate(query.memory));
  }

  void open() override {
    input_->open();
    rows_ = nullptr;
  }

  chunk* next() override {
    if (rows_ == nullptr || next_row_ == rows_->rows()) {
      if (evaluator_) evaluator_->forget_results();
      rows_ = input_->next();
      next_row_ = 0;
      if (rows_ == nullptr) return nullptr;
      rows_at_a_time_ = std::min(2 * rows_at_a_time_, chunk_rows);
    }
    while (true) {
      const std::size_t count = std::min(rows_at_a_time_, rows_->rows() - next_row_);
      try {
        compute(count);
        next_row_ += count;
        return &made_;
      } catch (const functions::chunk_too_large&) {
        rows_at_a_time_ = std::max<std::size_t>(count / 4, 1);
      }
    }
  }

 private:
  void compute(std::size_t count) {
    chunk* source = rows_;
    if (count < rows_->rows()) {
      query_.check_cancelled();
      part_.select(*rows_, vectors::first_rows(next_row_ + count).last(count));
      source = &part_;
    }
    const vectors::column* result = evaluator_ ? evaluator_->evaluate(*source).data() : nullptr;
    made_.reset(count);
    for (const auto& each : plan_.columns) {
      if (each.is_column()) {
        made_.add_from(*source, each.column);
      } else {
        made_.add(*result++);
      }
    }
  }

  const query_context& query_;
  const physical::project& plan_;
  source_ptr input_;
  std::vector<scalar> computed_;
  std::optional<functions::evaluator> evaluator_;
  chunk* rows_ = nullptr;
  std::size_t next_row_ = 0;
  std::size_t rows_at_a_time_ = chunk_rows;
  chunk part_;
  chunk made_;
};

class expand final : public row_source {
 public:
  expand(const physical::expand& plan, source_ptr input) : plan_(plan), input_(std::move(input)) {}

  void open() override {
    input_->open();
    rows_ = nullptr;
  }

  chunk* next() override {
    std::size_t count = 0;
    auto* sources = vectors::array_in<std::uint32_t>(sources_, chunk_rows);
    auto* parts = vectors::array_in<std::string_view>(parts_, chunk_rows);
    while (count == 0) {
      if ((rows_ == nullptr || row_ == rows_->rows()) && !take_rows()) return nullptr;
      while (row_ < rows_->rows() && count < chunk_rows) {
        if (packed_.nulls != nullptr && packed_.nulls[row_] != 0) {
          ++row_;
          continue;
        }
        const std::string_view rest = packed_.as<std::string_view>()[row_].substr(offset_);
        const std::size_t comma = rest.find(',');
        sources[count] = row_;
        parts[count++] = rest.substr(0, comma);
        offset_ = comma == std::string_view::npos ? 0 : offset_ + comma + 1;
        if (offset_ == 0) ++row_;
      }
    }
    made_.select(*rows_, {sources, count});
    made_.add({.held = layout::bytes, .values = parts});
    return &made_;
  }

 private:
  bool take_rows() {
    rows_ = input_->next();
    row_ = offset_ = 0;
    if (rows_ != nullptr) packed_ = rows_->flat(plan_.packed);
    return rows_ != nullptr;
  }

  const physical::expand& plan_;
  source_ptr input_;
  chunk* rows_ = nullptr;
  vectors::column packed_;
  std::size_t row_ = 0;
  std::size_t offset_ = 0;
  byte_buffer sources_;
  byte_buffer parts_;
  chunk made_;
};

}  // namespace

source_ptr make_filter(query_context& query, const physical::filter& plan, source_ptr input) {
  return std::make_unique<filter>(query, plan, std::move(input));
}

source_ptr make_project(query_context& query, const physical::project& plan, source_ptr input) {
  return std::make_unique<project>(query, plan, std::move(input));
}

source_ptr make_expand(const physical::expand& plan, source_ptr input) {
  return std::make_unique<expand>(plan, std::move(input));
}

}  // namespace sixty::exec
