#include "actors/lib/exec/unions.hpp"

#include <numeric>

namespace sixty::exec {
namespace {

using vectors::chunk;

class union_all final : public row_source {
 public:
  explicit union_all(std::vector<source_ptr> inputs) : inputs_(std::move(inputs)) {}

  void open() override {
    current_ = 0;
    inputs_[0]->open();
  }

  chunk* next() override {
    while (current_ < inputs_.size()) {
      if (chunk* rows = inputs_[current_]->next()) return rows;
      if (++current_ < inputs_.size()) inputs_[current_]->open();
    }
    return nullptr;
  }

 private:
  std::vector<source_ptr> inputs_;
  std::size_t current_ = 0;
};

class recursion final : public row_source {
 public:
  recursion(worker& self, const physical::union_all& plan, std::span<const sql_type> types,
            std::vector<source_ptr> inputs)
      : worker_(self), plan_(plan), types_(types), inputs_(std::move(inputs)) {}

  void open() override {
    this_round_ = std::make_unique<row_buffer>(worker_.query, types_);
    current_ = inputs_[0].get();
    current_->open();
  }

  chunk* next() override {
    while (current_ != nullptr) {
      if (chunk* rows = current_->next()) {
        this_round_->append(*rows);
        return rows;
      }
      start_round();
    }
    return nullptr;
  }

 private:
  void start_round() {
    this_round_->finish();
    last_round_ = std::exchange(this_round_, std::make_unique<row_buffer>(worker_.query, types_));
    worker_.rounds[plan_.recursion] = last_round_.get();
    current_ = last_round_->rows() > 0 ? inputs_[1].get() : nullptr;
    if (current_ != nullptr) current_->open();
  }

  worker& worker_;
  const physical::union_all& plan_;
  std::span<const sql_type> types_;
  std::unique_ptr<row_buffer> last_round_;
  std::unique_ptr<row_buffer> this_round_;
  std::vector<source_ptr> inputs_;
  row_source* current_ = nullptr;
};

class previous_round final : public row_source {
 public:
  previous_round(worker& self, const physical::previous_round& plan) : worker_(self), plan_(plan) {}

  void open() override {
    reader_ = read_buffer(worker_.query, *worker_.rounds.at(plan_.recursion));
    reader_->open();
    rows_given_ = 0;
  }

  chunk* next() override {
    chunk* rows = reader_->next();
    if (rows == nullptr) return nullptr;
    auto* numbers = vectors::array_in<std::int64_t>(numbers_, rows->rows());
    std::iota(numbers, numbers + rows->rows(), rows_given_ + 1);
    rows_given_ += static_cast<std::int64_t>(rows->rows());
    rows->add(
        {.held = layout::i64, .values = numbers, .range = vectors::value_range{numbers[0], rows_given_}});
    return rows;
  }

 private:
  worker& worker_;
  const physical::previous_round& plan_;
  source_ptr reader_;
  std::int64_t rows_given_ = 0;
  byte_buffer numbers_;
};

}  // namespace

source_ptr make_union(worker& self, const physical::union_all& plan, std::span<const sql_type> types,
                      std::vector<source_ptr> inputs) {
  if (plan.is_recursive) return std::make_unique<recursion>(self, plan, types, std::move(inputs));
  return std::make_unique<union_all>(std::move(inputs));
}

source_ptr make_previous_round(worker& self, const physical::previous_round& plan) {
  return std::make_unique<previous_round>(self, plan);
}

}  // namespace sixty::exec
