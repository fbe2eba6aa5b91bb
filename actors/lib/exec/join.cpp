#include "actors/lib/exec/join.hpp"

#include <mutex>

#include "actors/lib/exec/spilled_join.hpp"

namespace sixty::exec {

using physical::lone_rows;
using vectors::chunk;

class shared_build {
 public:
  shared_build(query_context& query, const physical::join& plan, std::span<const sql_type> types,
               std::size_t probers)
      : table(query, plan, types), probers_left_(probers) {}

  /// Pools a worker's marks. The last to finish gets them all, and true.
  bool hand_in(std::vector<std::uint8_t>& matched) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t row = 0; row < matched_.size(); ++row) matched[row] |= matched_[row];
    if (--probers_left_ == 0) return true;
    matched_ = std::move(matched);
    return false;
  }

  /// Pools a worker's partitions of the probe. The last to finish gets them all, and the others none.
  std::vector<buffer_list> hand_in(buffer_list probe) {
    const std::scoped_lock lock(mutex_);
    probes_.push_back(std::move(probe));
    if (--probers_left_ > 0) return {};
    return std::move(probes_);
  }

  join_table table;
  /// Empty unless the rows did not fit the table.
  buffer_list spilled;

 private:
  std::mutex mutex_;
  std::size_t probers_left_;
  std::vector<std::uint8_t> matched_;
  std::vector<buffer_list> probes_;
};

namespace {

/// The course of a join once it has its build. What is done with that is left to the two kinds.
class join_source : public row_source {
 public:
  join_source(query_context& query, const physical::join& plan, typed_source probe)
      : query_(query), plan_(plan), probe_(std::move(probe)), prober_(query, plan, probe_.types) {}

  void open() override {
    spilled_.reset();
    stage_ = stage::starting;
  }

  chunk* next() final {
    if (stage_ == stage::starting) {
      stage_ = stage::ended;
      start();
    }
    if (stage_ == stage::probing) {
      if (chunk* rows = prober_.next(*probe_.rows)) return rows;
      const bool has_more = plan_.of_build != lone_rows::none && owns_lone_rows();
      stage_ = has_more ? stage::giving_lone_rows : stage::ended;
    }
    if (chunk* rows = stage_ == stage::giving_lone_rows ? prober_.next_lone_of_build() : nullptr) return rows;
    if (chunk* rows = spilled_ ? spilled_->next() : nullptr) return rows;
    stage_ = stage::ended;
    spilled_.reset();
    release();
    return nullptr;
  }

 protected:
  virtual void start() = 0;
  /// Asked once the probe has ended: whether this worker is to give the build's lone rows.
  virtual bool owns_lone_rows() { return true; }
  virtual void release() {}

  void probe(const join_table& table) {
    if (table.rows() == 0 && !keeps_unmatched(plan_.of_probe)) return;
    prober_.start(table);
    probe_.rows->open();
    stage_ = stage::probing;
  }

  buffer_list spill_probe() {
    probe_.rows->open();
    return join_partitioner(query_, plan_).of_probe(*probe_.rows, probe_.types);
  }

  void join_spilled(std::span<const sql_type> build_types, const buffer_list& build,
                    std::span<const buffer_list> probes) {
    spilled_ = std::make_unique<spilled_join>(query_, plan_, probe_.types, build_types, build, probes);
  }

  query_context& query_;
  const physical::join& plan_;
  typed_source probe_;
  join_prober prober_;

 private:
  enum class stage : std::uint8_t { starting, probing, giving_lone_rows, ended };

  stage stage_ = stage::ended;
  std::unique_ptr<spilled_join> spilled_;
};

class private_join final : public join_source {
 public:
  private_join(query_context& query, const physical::join& plan, typed_source probe, typed_source build,
               key_filters& filters)
      : join_source(query, plan, std::move(probe)),
        build_(std::move(build)),
        filters_(filters),
        table_(query, plan, build_.types) {}

 private:
  void start() override {
    release();
    for (const physical::filter_link& link : plan_.key_filters) filters_[link.filter] = nullptr;
    build_.rows->open();
    if (chunk* refused = table_.fill(*build_.rows)) {
      const buffer_list build = join_partitioner(query_, plan_).of_build(table_, *refused, *build_.rows);
      const buffer_list probe = spill_probe();
      return join_spilled(build_.types, build, {&probe, 1});
    }
    table_.finish();
    table_.set_filters(filters_);
    probe(table_);
  }

  void release() override { table_.clear(); }

  typed_source build_;
  key_filters& filters_;
  join_table table_;
};

class shared_join final : public join_source {
 public:
  shared_join(query_context& query, const physical::join& plan, typed_source probe,
              std::shared_ptr<shared_build> build)
      : join_source(query, plan, std::move(probe)), build_(std::move(build)) {}

 private:
  void start() override {
    if (build_->spilled.empty()) return probe(build_->table);
    std::vector<buffer_list> probes{spill_probe()};
    // Only one who sees the whole probe can tell which of the build's rows are lone.
    if (plan_.of_build != lone_rows::none) probes = build_->hand_in(std::move(probes[0]));
    if (!probes.empty()) join_spilled(build_->table.types(), build_->spilled, probes);
  }

  bool owns_lone_rows() override { return build_->hand_in(prober_.build_matched()); }

  std::shared_ptr<shared_build> build_;
};

}  // namespace

std::shared_ptr<shared_build> make_shared_build(query_context& query, const physical::join& plan,
                                                std::span<const sql_type> types, std::vector<row_buffer> rows,
                                                std::size_t probers, key_filters& filters) {
  auto made = std::make_shared<shared_build>(query, plan, types, probers);
  const source_ptr source = read_buffers(query, share_buffers(std::move(rows)));
  if (chunk* refused = made->table.fill(*source)) {
    made->spilled = join_partitioner(query, plan).of_build(made->table, *refused, *source);
  } else {
    made->table.finish(true);
    made->table.set_filters(filters);
  }
  return made;
}

source_ptr make_shared_join(query_context& query, const physical::join& plan, typed_source probe,
                            std::shared_ptr<shared_build> build) {
  return std::make_unique<shared_join>(query, plan, std::move(probe), std::move(build));
}

source_ptr make_private_join(query_context& query, const physical::join& plan, typed_source probe,
                             typed_source build, key_filters& filters) {
  return std::make_unique<private_join>(query, plan, std::move(probe), std::move(build), filters);
}

}  // namespace sixty::exec
