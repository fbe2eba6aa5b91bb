#include "actors/lib/store/read_ahead.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "actors/lib/store/transfers.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {
namespace {

/// Fetching this much more costs less than another request.
constexpr std::uint64_t longest_gap = 64 * kibibyte;

/// What one request fetches.
struct block {
  enum class state : std::uint8_t { planned, queued, fetching, ready, dropped };

  byte_range place;
  /// The ranges that have yet to get past it.
  std::size_t readers = 0;
  state now = state::planned;
  std::shared_ptr<byte_buffer> bytes;
  std::optional<error> fault;

  std::uint64_t size() const { return place.end - place.first; }
};

struct followed_range {
  std::uint64_t end = 0;
  std::size_t stage = 0;
  /// Those of its blocks that it has yet to get past.
  std::size_t next_block = 0;
  std::size_t end_block = 0;
};

class prefetcher : public std::enable_shared_from_this<prefetcher> {
 public:
  prefetcher(os::readable_ptr source, std::vector<read_stage> stages, std::uint64_t window)
      : source_(std::move(source)),
        window_(window),
        block_size_(std::clamp(window / 16, 256 * kibibyte, 8 * mebibyte)) {
    for (auto& each : stages) plan(std::move(each));
  }

  void start() {
    const std::scoped_lock lock(mutex_);
    fill_window();
  }

  void stop() {
    const std::scoped_lock lock(mutex_);
    for (block& each : blocks_) {
      if (each.now == block::state::queued) each.now = block::state::dropped;
    }
  }

  /// Some of the bytes that are wanted, or none at the source's end.
  std::size_t read_some(std::uint64_t offset, char* to, std::size_t size) {
    std::unique_lock lock(mutex_);
    block* found = come_to(offset);
    if (found == nullptr) {
      lock.unlock();
      return source_->read_at(offset, to, size);
    }
    // It does not wait behind the transfers of others.
    if (found->now == block::state::queued) fetch(*found, lock);
    fetched_.wait(lock, [&] { return found->now != block::state::fetching; });
    if (found->fault) throw failure(*found->fault);
    const std::shared_ptr<const byte_buffer> bytes = found->bytes;
    lock.unlock();
    if (!bytes) return source_->read_at(offset, to, size);
    const std::size_t copied = bytes->view().copy(to, size, offset - found->place.first);
    lock.lock();
    if (followed_range& range = std::prev(ranges_.upper_bound(offset))->second; offset + copied >= range.end)
      pass(range, range.end_block);
    fill_window();
    return copied;
  }

 private:
  void plan(read_stage ranges) {
    std::ranges::sort(ranges, {}, &byte_range::first);
    std::vector<std::pair<double, std::size_t>> turns;
    for (byte_range range : ranges) {
      range.end = std::min(range.end, source_->size());
      const auto after = ranges_.lower_bound(range.end);
      if (range.first >= range.end ||
          (after != ranges_.begin() && std::prev(after)->second.end > range.first))
        continue;
      const bool joins = !turns.empty() && range.first - blocks_.back().place.end <= longest_gap &&
                         range.end - blocks_.back().place.first <= block_size_;
      if (joins) blocks_.back().place.end = range.end;
      const std::size_t first_block = blocks_.size() - (joins ? 1 : 0);
      for (std::uint64_t at = range.first; at < range.end && !joins; at += block_size_) {
        turns.emplace_back(
            static_cast<double>(at - range.first) / static_cast<double>(range.end - range.first),
            blocks_.size());
        blocks_.push_back({{at, std::min(at + block_size_, range.end)}});
      }
      for (std::size_t i = first_block; i < blocks_.size(); ++i) ++blocks_[i].readers;
      stages_.emplace_back(&(ranges_[range.first] = {range.end, stage_count_, first_block, blocks_.size()}));
    }
    std::ranges::sort(turns);
    for (const auto& [share, number] : turns) planned_.push_back(&blocks_[number]);
    ++stage_count_;
  }

  /// Null unless the byte is in a block that is on its way, or has come.
  block* come_to(std::uint64_t offset) {
    const auto after = ranges_.upper_bound(offset);
    if (after == ranges_.begin() || std::prev(after)->second.end <= offset) return nullptr;
    followed_range& range = std::prev(after)->second;
    for (; !stages_.empty() && stages_.front()->stage < range.stage; stages_.pop_front())
      pass(*stages_.front(), stages_.front()->end_block);
    const std::size_t number =
        range.end_block - 1 -
        (blocks_[range.end_block - 1].place.first -
         std::min(blocks_[range.end_block - 1].place.first, offset) + block_size_ - 1) /
            block_size_;
    pass(range, number);
    block& found = blocks_[number];
    // Where more ranges are read side by side than fit, the others are read as they are asked for.
    if (found.now == block::state::planned && (make_room(found) || held_ < 2 * window_)) queue(found);
    return found.now == block::state::planned || found.now == block::state::dropped ? nullptr : &found;
  }

  void pass(followed_range& range, std::size_t end_block) {
    for (; range.next_block < end_block; ++range.next_block) {
      block& each = blocks_[range.next_block];
      if (--each.readers > 0) continue;
      if (each.now == block::state::planned) {
        each.now = block::state::dropped;
      } else {
        passed_.push_back(&each);
      }
    }
  }

  /// A block that has been passed stays until its room is needed, so a small file can be read in any order.
  bool make_room(const block& wanted) {
    while (held_ + wanted.size() > window_ && !passed_.empty() &&
           passed_.front()->now != block::state::fetching) {
      block& old = *passed_.front();
      passed_.pop_front();
      old.now = block::state::dropped;
      held_ -= old.size();
      if (old.bytes.use_count() == 1) spare_ = old.bytes;
      old.bytes.reset();
    }
    return held_ + wanted.size() <= window_;
  }

  void fill_window() {
    for (; !planned_.empty(); planned_.pop_front()) {
      block& next = *planned_.front();
      if (next.now != block::state::planned) continue;
      if (!make_room(next)) return;
      queue(next);
    }
  }

  void queue(block& wanted) {
    wanted.now = block::state::queued;
    wanted.bytes = spare_ ? std::exchange(spare_, nullptr) : std::make_shared<byte_buffer>();
    held_ += wanted.size();
    transfers().submit([self = shared_from_this(), &wanted] {
      std::unique_lock lock(self->mutex_);
      if (wanted.now == block::state::queued) self->fetch(wanted, lock);
    });
  }

  void fetch(block& wanted, std::unique_lock<std::mutex>& lock) {
    wanted.now = block::state::fetching;
    lock.unlock();
    auto fault = attempt([&] {
      wanted.bytes->resize(0);
      source_->read_at(wanted.place.first, wanted.bytes->extend(wanted.size()), wanted.size());
    });
    lock.lock();
    wanted.fault = std::move(fault);
    wanted.now = block::state::ready;
    fetched_.notify_all();
  }

  os::readable_ptr source_;
  std::uint64_t window_;
  std::uint64_t block_size_;
  std::size_t stage_count_ = 0;

  std::mutex mutex_;
  std::condition_variable fetched_;
  std::deque<block> blocks_;
  /// By their first bytes.
  std::map<std::uint64_t, followed_range> ranges_;
  /// The ranges of the stages that have not been left, in order.
  std::deque<followed_range*> stages_;
  /// In the order in which they will be wanted.
  std::deque<block*> planned_;
  std::deque<block*> passed_;
  std::shared_ptr<byte_buffer> spare_;
  std::uint64_t held_ = 0;
};

class prefetched_source : public os::readable {
 public:
  prefetched_source(os::readable_ptr source, std::vector<read_stage> stages, std::uint64_t window)
      : size_(source->size()),
        holds_all_(size_ <= window && stages.size() == 1 && stages[0].size() == 1 &&
                   stages[0][0].first == 0 && stages[0][0].end >= size_),
        ahead_(std::make_shared<prefetcher>(std::move(source), std::move(stages), window)) {
    ahead_->start();
  }
  ~prefetched_source() override { ahead_->stop(); }

  std::uint64_t size() const override { return size_; }
  bool is_remote() const override { return !holds_all_; }
  std::size_t read_at(std::uint64_t offset, char* to, std::size_t size) const override {
    std::size_t filled = 0;
    while (filled < size && offset + filled < size_)
      filled += ahead_->read_some(offset + filled, to + filled, size - filled);
    return filled;
  }

 private:
  std::uint64_t size_;
  bool holds_all_;
  std::shared_ptr<prefetcher> ahead_;
};

}  // namespace

os::readable_ptr read_ahead(os::readable_ptr source, std::vector<read_stage> stages, std::uint64_t window) {
  if (!source->is_remote()) return source;
  return std::make_shared<prefetched_source>(std::move(source), std::move(stages), window);
}

void read_through(const os::readable_ptr& source, const std::function<void(std::string_view)>& take) {
  const std::uint64_t size = source->size();
  const os::readable_ptr ahead = size > mebibyte ? read_ahead(source, {{{0, size}}}, 32 * mebibyte) : source;
  byte_buffer piece(std::min(size, mebibyte));
  for (std::uint64_t offset = 0; offset < size; offset += mebibyte) {
    piece.resize(std::min(size - offset, mebibyte));
    take({piece.data(), ahead->read_at(offset, piece.data(), piece.size())});
  }
}

}  // namespace sixty::storage
