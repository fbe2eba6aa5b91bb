#include "actors/lib/exec/stages.hpp"

#include <algorithm>
#include <chrono>

#include "actors/lib/exec/aggregate.hpp"
#include "actors/lib/exec/row_by_row.hpp"
#include "actors/lib/exec/scan.hpp"
#include "actors/lib/exec/sort.hpp"
#include "actors/lib/exec/unions.hpp"
#include "actors/lib/exec/window.hpp"

namespace sixty::exec {
namespace {

/// Fewer are done sooner than another thread could wake.
constexpr std::uint64_t rows_for_a_worker = 16'384;

const physical::join* as_shared_join(const physical::node& node) {
  const auto* join = std::get_if<physical::join>(&node.what);
  return join != nullptr && join->is_shared ? join : nullptr;
}

template <class... Lambdas>
struct overloads : Lambdas... {
  using Lambdas::operator()...;
};
template <class... Lambdas>
overloads(Lambdas...) -> overloads<Lambdas...>;

}  // namespace

/// Counts an operator's rows, and its time with that of its inputs.
class stages::measured final : public row_source {
 public:
  measured(source_ptr inner, operator_state& totals) : inner_(std::move(inner)), totals_(totals) {}
  ~measured() override {
    totals_.rows += rows_;
    totals_.nanoseconds += spent_.count();
  }

  void open() override {
    const auto start = std::chrono::steady_clock::now();
    inner_->open();
    spent_ += std::chrono::steady_clock::now() - start;
  }

  vectors::chunk* next() override {
    const auto start = std::chrono::steady_clock::now();
    vectors::chunk* rows = inner_->next();
    spent_ += std::chrono::steady_clock::now() - start;
    if (rows != nullptr) rows_ += rows->rows();
    return rows;
  }

 private:
  source_ptr inner_;
  operator_state& totals_;
  std::uint64_t rows_ = 0;
  std::chrono::nanoseconds spent_{};
};

stages::stages(query_context& query, const std::vector<physical::node>& operators,
               std::deque<scan_input>& inputs, std::size_t threads)
    : query_(query), operators_(operators), inputs_(inputs), threads_(threads), states_(operators.size()) {
  const auto root = static_cast<std::uint32_t>(operators.size() - 1);
  add_stages_beneath(root);
  stages_.push_back({root, root});
  for (std::size_t number = 0; number < stages_.size(); ++number) {
    visit_within_stage(stages_[number].root, [&](std::uint32_t place) {
      const physical::node& node = operators_[place];
      states_[std::holds_alternative<physical::stored>(node.what) ? node.inputs[0] : place].last_reader =
          number;
      const auto* join = std::get_if<physical::join>(&node.what);
      if (join == nullptr) return;
      for (const auto& link : join->key_filters)
        filters_.resize(std::max<std::size_t>(filters_.size(), link.filter + 1));
    });
  }
  begin_stage();
}

/// A build comes before all that its probe reads, so that its key filters reach those scans.
void stages::add_stages_beneath(std::uint32_t place) {
  const physical::node& node = operators_[place];
  if (std::exchange(states_[place].is_staged, true)) return;
  for (std::size_t i = node.inputs.size(); i-- > 0;) {
    add_stages_beneath(node.inputs[i]);
    if (std::holds_alternative<physical::exchange>(node.what) ||
        (i == 1 && as_shared_join(node) != nullptr)) {
      stages_.push_back({node.inputs[i], place});
    }
  }
}

void stages::visit_within_stage(std::uint32_t place, const std::function<void(std::uint32_t)>& visit) const {
  visit(place);
  const physical::node& node = operators_[place];
  if (std::holds_alternative<physical::stored>(node.what)) return;
  for (const std::uint32_t input :
       std::span(node.inputs).first(as_shared_join(node) != nullptr ? 1 : node.inputs.size())) {
    visit_within_stage(input, visit);
  }
}

std::size_t stages::workers_for(std::uint32_t root) const {
  std::uint64_t rows = 0;
  std::size_t morsels = 0;
  bool multiplies_rows = false;
  bool counts_probers = false;
  visit_within_stage(root, [&](std::uint32_t place) {
    const physical::node& node = operators_[place];
    if (const auto* scan = std::get_if<physical::scan>(&node.what);
        scan && scan->reads != physical::reading::whole) {
      rows += inputs_[scan->input].rows();
      morsels += inputs_[scan->input].index().count();
    }
    if (const auto* read = std::get_if<physical::stored>(&node.what);
        read && read->reads != physical::reading::whole) {
      const auto& exchanged = states_[node.inputs[0]].exchanged;
      rows += exchanged->rows;
      morsels += exchanged->index.count();
    }
    if (const auto* join = std::get_if<physical::join>(&node.what)) {
      multiplies_rows |= join->keys.empty();
      counts_probers |= join->is_shared && join->of_build != physical::lone_rows::none;
    }
  });
  // Such a build was told how many workers to wait for.
  if (counts_probers) return threads_;
  return std::clamp<std::size_t>(multiplies_rows ? morsels : std::min(morsels, rows / rows_for_a_worker + 1),
                                 1, threads_);
}

void stages::begin_stage() {
  worker_count_ = workers_for(stages_[current_].root);
  collected_.clear();
  collected_.resize(worker_count_);
}

void stages::run_worker(std::size_t number) {
  worker self = new_worker();
  const auto* exchange = std::get_if<physical::exchange>(&operators_[stages_[current_].taker].what);
  const auto start = std::chrono::steady_clock::now();
  collected_[number] =
      collect(query_, exchange != nullptr ? *exchange : physical::exchange(), types(), *make_operators(self));
  states_[stages_[current_].taker].nanoseconds_taking += (std::chrono::steady_clock::now() - start).count();
}

void stages::end_stage() {
  const auto start = std::chrono::steady_clock::now();
  for (auto& each : states_) {
    if (each.last_reader != current_) continue;
    each.exchanged.reset();
    each.build.reset();
  }
  const physical::node& taker = operators_[stages_[current_].taker];
  operator_state& state = states_[stages_[current_].taker];
  if (const auto* join = as_shared_join(taker)) {
    std::vector<row_buffer> rows;
    rows.reserve(collected_.size());
    for (auto& each : collected_) rows.push_back(std::move(each[0]));
    state.build = make_shared_build(query_, *join, types(), std::move(rows), threads_, filters_);
  } else {
    state.rows =
        state.exchanged.emplace(std::get<physical::exchange>(taker.what), std::move(collected_)).rows;
  }
  state.nanoseconds_taking += (std::chrono::steady_clock::now() - start).count() -
                              static_cast<std::int64_t>(states_[stages_[current_].root].nanoseconds);
  ++current_;
  begin_stage();
}

source_ptr stages::make(worker& self, std::uint32_t place) {
  const physical::node& node = operators_[place];
  operator_state& state = states_[place];
  const auto input = [&](std::size_t i) { return make(self, node.inputs[i]); };
  const auto typed = [&](std::size_t i) { return typed_source{input(i), operators_[node.inputs[i]].types}; };
  source_ptr made = std::visit(
      overloads{
          [&](const physical::scan& plan) {
            return make_scan(self, plan, inputs_[plan.input], state.next_morsel);
          },
          [&](const physical::exchange&) -> source_ptr {
            fail(errc::internal, "An exchange was read directly.");
          },
          [&](const physical::stored& plan) {
            return make_stored(self, plan, operators_[node.inputs[0]].types,
                               *states_[node.inputs[0]].exchanged, state.next_morsel);
          },
          [&](const physical::each_partition& plan) {
            return make_each_partition(self, plan, input(0), state.next_morsel);
          },
          [&](const physical::filter& plan) { return make_filter(query_, plan, input(0)); },
          [&](const physical::project& plan) { return make_project(query_, plan, input(0)); },
          [&](const physical::expand& plan) { return make_expand(plan, input(0)); },
          [&](const physical::join& plan) {
            if (plan.is_shared) return make_shared_join(query_, plan, typed(0), state.build);
            return make_private_join(query_, plan, typed(0), typed(1), self.filters);
          },
          [&](const physical::aggregate& plan) { return make_aggregate(query_, plan, node.types, typed(0)); },
          [&](const physical::window& plan) { return make_window(query_, plan, node.types, typed(0)); },
          [&](const physical::sort& plan) { return make_sort(query_, plan, typed(0)); },
          [&](const physical::union_all& plan) {
            std::vector<source_ptr> inputs;
            inputs.reserve(node.inputs.size());
            for (std::size_t i = 0; i < node.inputs.size(); ++i) inputs.push_back(input(i));
            return make_union(self, plan, node.types, std::move(inputs));
          },
          [&](const physical::previous_round& plan) { return make_previous_round(self, plan); }},
      node.what);
  return std::make_unique<measured>(std::move(made), state);
}

std::vector<operator_figures> stages::figures() const {
  std::vector<operator_figures> all;
  all.reserve(operators_.size());
  for (std::size_t place = 0; place < operators_.size(); ++place) {
    const physical::node& node = operators_[place];
    std::uint64_t own = states_[place].nanoseconds;
    const bool reads_earlier_stage = std::holds_alternative<physical::stored>(node.what);
    for (std::size_t i = 0; i < node.inputs.size() && !reads_earlier_stage; ++i) {
      if (i == 0 || as_shared_join(node) == nullptr)
        own -= std::min(own, states_[node.inputs[i]].nanoseconds.load());
    }
    all.push_back({states_[place].rows, (own + states_[place].nanoseconds_taking) / 1000});
  }
  return all;
}

}  // namespace sixty::exec
