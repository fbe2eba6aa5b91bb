#include "actors/host/mailbox.hpp"

#include "messages/protocol/loader.hpp"

namespace sixty {
namespace {

using quarter_seconds = std::chrono::duration<std::int64_t, std::ratio<1, 4>>;

std::int64_t slice_at(clock::time_point time) {
  return std::chrono::floor<quarter_seconds>(time.time_since_epoch()).count();
}

void raise(std::atomic<std::uint64_t>& peak, std::uint64_t level) {
  for (auto seen = peak.load(); seen < level && !peak.compare_exchange_weak(seen, level);) {
  }
}

}  // namespace

void mailbox::arrive(std::uint64_t bytes) {
  raise(peak_depth_, ++depth_);
  raise(peak_queued_bytes_, queued_bytes_ += bytes);
}

void mailbox::finish(std::uint64_t bytes) {
  --depth_;
  ++processed_;
  if (bytes == 0) return;
  queued_bytes_ -= bytes;
  const std::int64_t now = slice_at(clock::now());
  const std::scoped_lock lock(timing_mutex_);
  processed_bytes_ += bytes;
  slice& current = recent_[now % recent_.size()];
  current = {now, bytes + (current.number == now ? current.bytes : 0)};
}

void mailbox::set_waiting_for_credit(bool waiting) {
  const std::scoped_lock lock(timing_mutex_);
  if (waiting == waiting_since_.has_value()) return;
  if (waiting_since_) waited_ += clock::now() - *waiting_since_;
  waiting_since_ = waiting ? std::optional(clock::now()) : std::nullopt;
}

actor_metrics mailbox::read() const {
  const auto now = clock::now();
  const std::scoped_lock lock(timing_mutex_);
  std::uint64_t last_second = 0;
  for (const slice& each : recent_) {
    const std::int64_t age = slice_at(now) - each.number;
    if (age >= 1 && age <= 4) last_second += each.bytes;
  }
  const auto waited = waited_ + (now - waiting_since_.value_or(now));
  return {.role = std::string(name_of(owner_.kind)),
          .id = owner_.kind == role::loader && node_of_loader(owner_.number) ? owner_.number & UINT32_MAX
                                                                             : owner_.number,
          .node = node_,
          .depth = depth_,
          .peak_depth = peak_depth_,
          .queued_bytes = queued_bytes_,
          .peak_queued_bytes = peak_queued_bytes_,
          .limit_bytes = limit_,
          .processed = processed_,
          .processed_bytes = processed_bytes_,
          .bytes_per_second = last_second,
          .credit_wait_ms = static_cast<std::uint64_t>(waited / std::chrono::milliseconds(1))};
}

receipt::receipt(std::shared_ptr<mailbox> box, std::uint64_t bytes) : box_(std::move(box)), bytes_(bytes) {
  box_->arrive(bytes_);
}

receipt& receipt::operator=(receipt&& other) noexcept {
  std::swap(box_, other.box_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

receipt::~receipt() {
  if (box_) box_->finish(bytes_);
}

}  // namespace sixty
