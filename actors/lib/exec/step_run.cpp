#include "actors/lib/exec/step_run.hpp"

namespace sixty::exec {

step_run::step_run(step work, std::vector<std::shared_ptr<const moved_set>> moved, step_surroundings node)
    : work_(std::move(work)),
      moved_(std::move(moved)),
      node_(std::move(node)),
      query_(node_.memory, node_.spill),
      // Each worker can make a batch while one more is on its way.
      credit_(node_.threads + 1) {}

void step_run::submit(std::function<void()> task) {
  node_.submit([self = shared_from_this(), task = std::move(task)] {
    if (auto fault = attempt(task)) self->fail_with(*std::move(fault));
  });
}

void step_run::fail_with(error cause) {
  if (!query_.is_cancelled.exchange(true)) node_.end(std::move(cause), {});
}

void step_run::start() {
  submit([this] {
    for (std::size_t i = 0; i < work_.inputs.size(); ++i) {
      inputs_.emplace_back(work_.inputs[i], moved_[i], node_.open_segment);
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
  produce(std::move(maker));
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
  if (--unfinished_workers_ == 0 && !query_.is_cancelled) node_.end(std::nullopt, stages_->figures());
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
