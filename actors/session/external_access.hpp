#pragma once

#include "actors/lib/store/object_store.hpp"
#include "actors/session/session_state.hpp"
#include "actors/session/statement_facts.hpp"

namespace sixty {

/// What a session needs in order to reach external tables' files. It is a copy, so it can be used in the
/// background, and any call may wait.
class external_access {
 public:
  explicit external_access(const session_state& session);

  struct place {
    store_path location;
    /// Those of the topology, and what the table's data source adds.
    storage::import_rules rules;
    external_format format;
    bool is_hadoop = false;
    /// The folder for rejected rows.
    std::optional<store_path> rejects;
  };

  /// Throws unless the database has one, and the session or the service key can open it.
  std::string master_key_of(const access_rules& database) const;
  std::string service_key() const { return host_->service_key(); }
  /// Throws if the topology forbids it, or its credential is not of a kind that the store takes.
  store_path locate(const data_source& source, const std::string& within, const access_rules& database) const;
  storage::import_rules rules_for(const data_source& source) const;
  place place_of(const external_rule& table, const access_rules& database) const;
  /// The table as a statement scans it: with the files that it has now, and a guess at its rows.
  table_ptr with_files(const table_version& table, const access_rules& database, job_id job,
                       const file_caution& caution, const storage::cancellation& cancelled) const;
  /// For a statement that gives only its columns.
  static table_ptr with_no_files(const table_version& table);

 private:
  warehouse_host* host_;
  std::map<object_id, std::string> open_keys_;
  std::uint64_t least_piece_;
};

}  // namespace sixty
