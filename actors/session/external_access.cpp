#include "actors/session/external_access.hpp"

#include "actors/lib/lake/list_files.hpp"
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/store/store_url.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {
namespace {

/// From the files' sizes, which cost no request. Statistics count if they are anywhere near that.
std::uint64_t guess_rows(const table_version& table, const external_listing& listing) {
  constexpr double text_width = 20;
  constexpr double number_width = 7;
  constexpr double compression = 4;
  constexpr double furthest = 8;
  double width = 0;
  for (const auto& each : table.definition.columns) {
    width += each.type.held_as() != layout::bytes ? number_width
             : each.type.is_max()                 ? text_width
                                                  : std::min(each.type.length + 1.0, text_width);
  }
  double rows = 0;
  for (const auto& each : listing.files) {
    const bool is_compressed = listing.format.is_parquet || each.object.key.ends_with(".gz");
    rows += static_cast<double>(each.object.size) * (is_compressed ? compression : 1) / width;
  }
  for (const auto& [key, each] : table.histograms) {
    const auto measured = static_cast<double>(each->rows);
    if (each->filter.empty() && measured < rows * furthest && rows < measured * furthest) return each->rows;
  }
  return static_cast<std::uint64_t>(rows) + 1;
}

}  // namespace

external_access::external_access(const session_state& session)
    : host_(session.settings.host),
      open_keys_(session.open_keys),
      least_piece_(session.settings.limits.chunk_size) {}

std::string external_access::master_key_of(const access_rules& database) const {
  if (!database.key)
    fail(errc::no_master_key,
         "The database has no master key, which a credential's secret is encrypted with. CREATE MASTER KEY "
         "first.");
  if (open_keys_.contains(database.key->id)) return open_keys_.at(database.key->id);
  if (auto opened = os::unseal(database.key->by_service, service_key())) return std::move(*opened);
  fail(errc::no_master_key,
       "This server's service key does not open the database's master key, as is so after a restore. OPEN "
       "MASTER KEY, and then "
       "ALTER MASTER KEY ADD ENCRYPTION BY SERVICE MASTER KEY.");
}

store_path external_access::locate(const data_source& source, const std::string& within,
                                   const access_rules& database) const {
  std::optional<written_credential> credential;
  if (const scoped_credential* stored = entry_with_id(database.credentials, source.credential)) {
    const auto secret =
        stored->sealed_secret.empty() ? "" : os::unseal(stored->sealed_secret, master_key_of(database));
    if (!secret)
      fail(errc::no_master_key,
           "The credential '{}' was lost with an earlier master key. Give it again, with ALTER DATABASE "
           "SCOPED CREDENTIAL.",
           stored->name);
    credential = {stored->identity, *secret};
  }
  const std::string_view path =
      std::string_view(within).substr(std::min(within.find_first_not_of('/'), within.size()));
  return host_->imports().locate(fmt::format("{}/{}", trim_end(source.location, '/'), path), credential);
}

storage::import_rules external_access::rules_for(const data_source& source) const {
  storage::import_rules rules = host_->imports();
  if (source.is_owners && !storage::is_url(source.location)) rules.folders.emplace_back(source.location);
  return rules;
}

external_access::place external_access::place_of(const external_rule& table,
                                                 const access_rules& database) const {
  const data_source& source = *entry_with_id(database.sources, table.source);
  place found{locate(source, table.location, database), rules_for(source),
              *entry_with_id(database.formats, table.format), source.is_hadoop};
  if (!table.rejected_rows.empty()) found.rejects = locate(source, table.rejected_rows, database);
  return found;
}

table_ptr external_access::with_files(const table_version& table, const access_rules& database, job_id job,
                                      const file_caution& caution,
                                      const storage::cancellation& cancelled) const {
  const place at = place_of(table.definition.external.value(), database);
  text::found_files found = lake::list_files(at.location, at.rules, cancelled);
  // No rows would hide a misspelt location.
  if (!found.exists)
    fail(errc::bad_file, "There is nothing at {}, where the external table {} has its files.",
         printable(at.location.name()), table.definition.name);
  const auto listed = std::make_shared<table_version>(table);
  listed->files = std::make_shared<const external_listing>(external_listing{
      at.format, at.is_hadoop, std::move(found.files),
      at.rejects ? std::optional(lake::stem_of_rejects(*at.rejects, at.rules, job)) : std::nullopt,
      least_piece_, caution.keeps_files_whole, caution.reads_all_folders});
  listed->rows = guess_rows(table, *listed->files);
  return listed;
}

table_ptr external_access::with_no_files(const table_version& table) {
  const auto listed = std::make_shared<table_version>(table);
  listed->files = std::make_shared<const external_listing>();
  return listed;
}

}  // namespace sixty
