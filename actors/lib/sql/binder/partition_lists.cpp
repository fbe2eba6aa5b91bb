#include "actors/lib/sql/binder/partition_lists.hpp"

#include <algorithm>
#include <map>

#include "actors/lib/sql/binder/bind_alteration.hpp"
#include "actors/lib/sql/binder/bind_switch.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;
namespace alteration = tsql::alteration;

[[noreturn]] void fail_repeated(tsql::position where, std::uint32_t partition) {
  fail_at(where, errc::partition_repeated, "Partition {} is listed twice.", partition);
}

/// For each partition that is listed, whether it is to be an archive.
std::map<std::uint32_t, bool> compressions_of(const table_definition& table,
                                              const alteration::rebuild& rebuild, const binding& context) {
  std::map<std::uint32_t, bool> wanted;
  for (const auto& [is_archive, runs] : rebuild.compressions) {
    for (const std::uint32_t each : listed_partitions(table, runs, context)) {
      if (!wanted.emplace(each, is_archive).second) fail_repeated(runs[0].first.where, each);
    }
  }
  return wanted;
}

}  // namespace

std::set<std::uint32_t> listed_partitions(const table_definition& table,
                                          const alteration::partition_runs& runs, const binding& context) {
  std::set<std::uint32_t> listed;
  for (const auto& [from, to] : runs) {
    if (!table.partitions) {
      fail_at(from.where, errc::not_partitioned,
              "The table '{}' is not partitioned. To take all of its rows, leave out the list of partitions.",
              table.name);
    }
    const std::uint32_t first = partition_number(table, from, context);
    const std::uint32_t last = partition_number(table, to, context);
    if (first > last) {
      fail_at(from.where, errc::partitions_reversed, "{} TO {} has no partitions. Give the lower first.",
              first, last);
    }
    for (std::uint32_t each = first; each <= last; ++each) {
      if (!listed.insert(each).second) fail_repeated(from.where, each);
    }
  }
  return listed;
}

std::optional<bool> common_compression(const table_definition& table, const alteration::rebuild& rebuild,
                                       const binding& context) {
  if (compressions_of(table, rebuild, context).size() != table.partition_count()) return std::nullopt;
  const bool is_archive = rebuild.compressions[0].is_archive;
  const auto agrees = [&](const auto& each) { return each.is_archive == is_archive; };
  if (!std::ranges::all_of(rebuild.compressions, agrees)) return std::nullopt;
  return is_archive;
}

std::optional<tsql::script> rebuild_by_partition(const tsql::alter_table_statement& written,
                                                 const binding& context) {
  const auto& rebuild = std::get<alteration::rebuild>(written.action);
  if (rebuild.compressions.empty()) return std::nullopt;
  const table_ptr table = altered_table(written, context.objects).table;
  if (table->segments.empty() || common_compression(table->definition, rebuild, context)) return std::nullopt;
  const auto wanted = compressions_of(table->definition, rebuild, context);
  std::set<std::uint32_t> filled;
  for (const auto& each : table->segments) {
    for (const auto& share : each->shares()) filled.insert(share.partition);
  }
  const tsql::position where = written.table.where;
  tsql::script steps;
  for (const std::uint32_t each : filled) {
    alteration::rebuild one{tsql::expression{tsql::expression_kind::number, where, std::to_string(each)}};
    if (wanted.contains(each)) one.options.is_archive = wanted.at(each);
    steps.instructions.push_back({tsql::alter_table_statement{written.table, one, written.index}, where});
  }
  return steps;
}

}  // namespace sixty::sql::binder
