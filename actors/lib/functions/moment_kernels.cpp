// Kernels that put a date or time together, and those for datetimeoffset.
#include "actors/lib/functions/from_parts.hpp"
#include "actors/lib/functions/kernel_families.hpp"
#include "actors/lib/functions/operations.hpp"
#include "actors/lib/functions/remembering_kernel.hpp"
#include "messages/base/error.hpp"

namespace sixty::functions {
namespace {

using values::moment;

bool has_offset(const sql_type& type) { return type.id == type_id::datetimeoffset; }

/// `moment_of` gives a row's moment, or nothing to decline it.
template <class MomentOf>
void give_moments(column_work& work, const sql_type& type, MomentOf moment_of) {
  const auto give = [&]<class T>(T* const results) {
    for (std::size_t row = 0, rows = work.rows(); row < rows; ++row) {
      const std::optional<moment> when = work.is_null(row) ? std::nullopt : moment_of(row);
      const auto stored = when ? values::from_moment(*when, type) : std::nullopt;
      results[row] = static_cast<T>(stored.value_or(0));
      if (!stored && !work.is_null(row)) work.decline(row);
    }
  };
  has_offset(type) ? give(work.results<int128>()) : give(work.results<std::int64_t>());
}

/// `change` gives the result's moment for that of the first operand.
template <class Change>
quick_way changing_way(const scalar& call, Change change) {
  return [change, from = call.operands[0].type, to = call.type](column_work& work) {
    if (holds_ticks(from)) {
      give_moments(work, to, [&, ticks = work.flat<std::int64_t>(0)](std::size_t row) {
        return std::optional(change(moment{ticks[row]}));
      });
    } else {
      give_moments(work, to, [&, stored = work.flat<int128>(0)](std::size_t row) {
        return std::optional(change(values::to_moment(stored[row], from)));
      });
    }
  };
}

/// TODATETIMEOFFSET or SWITCHOFFSET. The row function says what a constant offset means.
quick_way new_offset_way(const scalar& call) {
  const value* written = constant_operand(call, 1);
  const auto sample = values::from_moment({values::days_to_ticks(0)}, call.operands[0].type);
  value result;
  if (written == nullptr || !sample || attempt([&] {
        make_kernel(signature_of(call))(std::array{value::of_exact(*sample), *written}, result);
      })) {
    return {};
  }
  return changing_way(call, [offset = values::to_moment(result.exact, call.type).offset_minutes,
                             keeps_instant = call.function == "SWITCHOFFSET"](moment when) {
    return moment{
        when.ticks + (keeps_instant ? (offset - when.offset_minutes) * values::ticks_per_minute : 0), offset};
  });
}

/// Gives another kernel the datetimeoffset operands as datetime2: by their own clocks, or in UTC.
class offset_dropper final : public vector_kernel {
 public:
  offset_dropper(std::unique_ptr<vector_kernel> inner, std::vector<std::size_t> changed, bool is_in_utc)
      : inner_(std::move(inner)),
        changed_(std::move(changed)),
        buffers_(changed_.size()),
        is_in_utc_(is_in_utc) {}

  vectors::column run(const kernel_input& input) override {
    const sql_type type = sql_type::of(type_id::datetimeoffset);
    operands_.assign(input.operands.begin(), input.operands.end());
    for (std::size_t i = 0; i < changed_.size(); ++i) {
      vectors::column& operand = operands_[changed_[i]];
      const std::size_t rows = operand.is_constant ? 1 : input.rows;
      const auto* stored = vectors::with_layout(operand, rows, layout::i128, widened_).as<int128>();
      auto* ticks = vectors::array_in<std::int64_t>(buffers_[i], rows);
      for (std::size_t row = 0; row < rows; ++row) {
        const bool is_null = operand.nulls != nullptr && operand.nulls[row] != 0;
        ticks[row] = is_null      ? 0
                     : is_in_utc_ ? values::utc_ticks(stored[row], type)
                                  : values::to_moment(stored[row], type).ticks;
      }
      operand = {
          .held = layout::i64, .is_constant = operand.is_constant, .values = ticks, .nulls = operand.nulls};
    }
    return inner_->run({operands_, input.rows, input.nulls});
  }

  std::size_t text_memory() const override { return inner_->text_memory(); }
  void drop_texts() override { inner_->drop_texts(); }

 private:
  std::unique_ptr<vector_kernel> inner_;
  std::vector<std::size_t> changed_;
  std::vector<byte_buffer> buffers_;
  bool is_in_utc_;
  std::vector<vectors::column> operands_;
  byte_buffer widened_;
};

bool is_plain_cast(const scalar& call) {
  return is_one_of(call.called, operation::cast, operation::try_cast) && call.operands.size() == 1;
}

/// For a call whose result and errors depend on only a clock's time, or only an instant. `date_way` has
/// nothing for the part that is the offset.
chosen_kernel choose_without_offsets(const scalar& call) {
  const bool is_cast =
      is_plain_cast(call) && is_one_of(call.type.id, type_id::date, type_id::time, type_id::datetime2);
  const bool counts_instants = call.function.starts_with("DATEDIFF");
  constexpr std::array by_the_clock{"YEAR", "MONTH", "DAY", "DATEPART", "DATENAME", "EOMONTH"};
  if (!is_cast && !counts_instants && std::ranges::count(by_the_clock, call.function) == 0) return {};
  scalar plain{.kind = call.kind, .type = call.type, .called = call.called, .function = call.function};
  std::vector<std::size_t> changed;
  chosen_kernel chosen;
  for (const scalar& operand : call.operands) {
    chosen.operands.push_back(&operand);
    if (has_offset(operand.type)) changed.push_back(plain.operands.size());
    plain.operands.push_back(has_offset(operand.type)
                                 ? scalar{scalar_kind::column, sql_type::of(type_id::datetime2)}
                             : operand.is_constant() ? operand
                                                     : scalar{scalar_kind::column, operand.type});
  }
  auto inner = make_partial_kernel(plain, is_cast ? date_cast_way(plain) : date_way(plain)).kernel;
  if (inner)
    chosen.kernel = std::make_unique<offset_dropper>(std::move(inner), std::move(changed), counts_instants);
  return chosen;
}

}  // namespace

quick_way from_parts_way(const scalar& call) {
  const auto* function = std::ranges::find(from_parts_functions, call.function, &from_parts_function::name);
  if (function == from_parts_functions.end()) return {};
  return [function, type = call.type](column_work& work) {
    std::array<operand_values<std::int32_t>, parts_if_absent.size()> given;
    for (std::size_t i = 0; i < given.size(); ++i) {
      const bool is_given = i >= function->first && i < function->first + function->count;
      given.at(i) =
          is_given ? work.each<std::int32_t>(i - function->first) : operand_values{&parts_if_absent.at(i)};
    }
    give_moments(work, type, [&](std::size_t row) {
      return moment_from(std::apply([=](auto... each) { return moment_numbers{each[row]...}; }, given),
                         type.scale);
    });
  };
}

chosen_kernel choose_offset_kernel(const scalar& call) {
  if (call.kind != scalar_kind::call || call.operands.empty()) return {};
  const sql_type& from = call.operands[0].type;
  if (has_offset(call.type) && (holds_ticks(from) || has_offset(from))) {
    if (is_plain_cast(call))
      return make_partial_kernel(call, changing_way(call, [](moment when) { return when; }));
    if (call.function == "TODATETIMEOFFSET" || call.function == "SWITCHOFFSET")
      return make_partial_kernel(call, new_offset_way(call));
  }
  return std::ranges::any_of(call.operands, has_offset, &scalar::type) ? choose_without_offsets(call)
                                                                       : chosen_kernel();
}

}  // namespace sixty::functions
