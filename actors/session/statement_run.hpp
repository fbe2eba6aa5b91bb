#pragma once

#include <optional>
#include <vector>

#include "messages/catalog/changes.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {

struct statement_outcome {
  change_list changes;
  /// Returned or changed, for a statement that counts them.
  std::optional<std::uint64_t> rows;
};

/// A statement or load whose work is on the nodes. Its session passes it their messages, and it ignores those
/// of flows that are not its own. Any call may throw, which fails the statement.
class statement_run {
 public:
  virtual ~statement_run() = default;

  virtual void on(const flow_opened& /*opened*/) {}
  virtual void on(const flow_closed& /*closed*/) {}
  virtual void on(const rows_marked& /*marked*/) {}
  virtual void on(segments_sealed&& /*sealed*/) {}
  virtual void on(const segments_checked& /*checked*/) {}
  virtual void on(const segment_piece& /*piece*/) {}
  virtual void on(returned_rows&& /*returned*/) {}
  virtual void on(const return_ended& /*ended*/) {}
  virtual void count_rejects(const flow_id& /*flow*/, const std::vector<scan_report>& /*scans*/) {}
  /// The client has made room for more rows.
  virtual void deliver() {}

  /// Once the nodes have finished.
  virtual std::optional<statement_outcome> take_outcome() = 0;
};

}  // namespace sixty
