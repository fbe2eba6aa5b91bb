#include "actors/lib/exec/step_run.hpp"

#include "actors/lib/lake/export_files.hpp"

namespace sixty::exec {

step_run::step_run(step work, std::vector<std::shared_ptr<const moved_set>> moved, step_surroundings node)
    : work_(std::move(work)),
      moved_(std::move(moved)),
      node_(std::move(node)),
      query_(node_.memory, node_.spill),
      // Each worker can make a batch while one more is on its way.
      credit_(node_.threads + 1) {}

step_run::~step_run() {
  if (work_.exported) lake::abandon(*work_.exported, reports_.written);
}

void step_run::submit(std::function<void()> task) {
  node_.submit([self = shared_from_this(), task = std::move(task)] {
    if (auto fault = attempt(task)) self->fail_with(*std::move(fault));
  });
}

void step_run::fail_with(error cause) {
  if (!query_.is_cancelled.exchange(true)) node_.end(std::move(cause), {});
}

std::vector<scalar> step_run::conditions_on(std::uint32_t input) const {
  for (const auto& each : work_.operators) {
    if (const auto* scan = std::get_if<physical::scan>(&each.what); scan != nullptr && scan->input == input)
      return scan->conditions;
  }
  return {};
}

std::unique_ptr<lake::file_scan> step_run::scan_of_files(std::uint32_t input) const {
  const step_input& described = work_.inputs[input];
  if (!described.files) return nullptr;
  lake::file_surroundings own = node_.files;
  own.node += fmt::format("_{}", input);
  return std::make_unique<lake::file_scan>(*described.files, described.columns, conditions_on(input), own);
}

void step_run::start() {
  submit([this] {
    for (std::size_t i = 0; i < work_.inputs.size(); ++i) {
      inputs_.emplace_back(work_.inputs[i], moved_[i], node_.segments, scan_of_files(i))
          .look_ahead(conditions_on(i));
    }
    stages_.emplace(query_, work_.operators, inputs_, node_.threads);
    start_helpers();
    work(0);
  });
}

void step_run::start_helpers() {
  unfinished_workers_ = stages_->worker_count();
  for (std::size_t number = 1; number < stages_->worker_count(); ++number) {
    submit([this, number] { work(number); });
  }
}

void step_run::work(std::size_t number) {
  while (!stages_->is_last()) {
    stages_->run_worker(number);
    if (--unfinished_workers_ > 0) return;
    query_.check_cancelled();
    stages_->end_stage();
    start_helpers();
    number = 0;
  }
  auto maker = std::make_unique<producer>(stages_->new_worker());
  maker->rows = stages_->make_operators(maker->self);
  maker->batches.emplace(*maker->rows, stages_->types());
  if (!work_.exported) return produce(std::move(maker));
  export_rows(*maker, number);
  maker.reset();
  end_worker();
}

void step_run::export_rows(producer& maker, std::size_t number) {
  lake::export_files files(*work_.exported, fmt::format("{}_{}", node_.files.node, number), node_.spill,
                           {node_.files.progress, &node_.files.progress->cancelled});
  while (!maker.batches->at_end()) {
    query_.check_cancelled();
    if (const auto rows = maker.batches->next(node_.batch_size)) files.add(*rows);
  }
  file_reports done = files.finish();
  const std::scoped_lock lock(mutex_);
  reports_.add_written(std::move(done));
}

void step_run::end_worker() {
  if (--unfinished_workers_ > 0 || query_.is_cancelled) return;
  for (std::uint32_t i = 0; i < inputs_.size(); ++i) {
    const auto& files = work_.inputs[i].files;
    if (files && files->rule.tolerates_rejects())
      reports_.scans.emplace_back(inputs_[i].files().finish()).input = i;
  }
  if (work_.reports_files()) node_.report(std::exchange(reports_, {}));
  std::vector<operator_figures> figures = stages_->figures();
  figures.back().step_memory = query_.memory.peak();
  figures.back().step_spilled = query_.spill.bytes_written();
  node_.end(std::nullopt, std::move(figures));
}

void step_run::produce(std::unique_ptr<producer> maker) {
  while (!maker->batches->at_end()) {
    query_.check_cancelled();
    {
      const std::scoped_lock lock(mutex_);
      if (credit_ == 0) return parked_.push_back(std::move(maker));
      --credit_;
    }
    if (auto rows = maker->batches->next(node_.batch_size)) {
      node_.give_rows(*std::move(rows));
    } else {
      add_credit();
    }
  }
  maker.reset();
  end_worker();
}

void step_run::add_credit() {
  const std::scoped_lock lock(mutex_);
  ++credit_;
  if (parked_.empty()) return;
  submit([this, maker = std::make_shared<std::unique_ptr<producer>>(std::move(parked_.back()))] {
    produce(std::move(*maker));
  });
  parked_.pop_back();
}

bool step_run::is_waiting_for_credit() const {
  const std::scoped_lock lock(mutex_);
  return credit_ == 0;
}

}  // namespace sixty::exec
