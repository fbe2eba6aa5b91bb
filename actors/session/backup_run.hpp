#pragma once

#include "actors/host/services.hpp"
#include "actors/session/command.hpp"
#include "actors/session/job_link.hpp"
#include "actors/session/statement_run.hpp"

namespace sixty {

/// Fetches the segments that a backup lacks, a piece at a time and several files at once. The statement's
/// snapshot keeps them from being collected.
class backup_run : public statement_run {
 public:
  /// With a local store it reads through the control node, and so needs no other. `number` takes the
  /// backup's.
  backup_run(job_link& link, std::shared_ptr<backup_writer> writer, bool has_local_store,
             std::shared_ptr<std::uint64_t> number, background_runner in_background);

  using statement_run::on;
  void on(const segment_piece& piece) override;
  /// Its rows are the number of files copied.
  std::optional<statement_outcome> take_outcome() override;

 private:
  void ask_for(std::uint32_t position, std::uint64_t offset);
  void go_on();

  job_link& link_;
  std::shared_ptr<backup_writer> writer_;
  bool has_local_store_;
  std::shared_ptr<std::uint64_t> number_;
  background_runner in_background_;
  std::shared_ptr<std::vector<segment_file>> files_ = std::make_shared<std::vector<segment_file>>();
  /// Each file has a flow, and this is the first's.
  flow_id first_;
  std::uint32_t started_ = 0;
  std::uint32_t copied_ = 0;
  bool is_finished_ = false;
};

}  // namespace sixty
