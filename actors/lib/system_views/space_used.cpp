#include "actors/lib/system_views/space_used.hpp"

#include "actors/lib/system_views/system_view.hpp"

namespace sixty::system_views {
namespace {

struct share {
  node_id node = 0;
  /// -1 for a replicated table.
  std::int64_t distribution = -1;
  std::uint64_t rows = 0;
  std::uint64_t kilobytes = 0;
};

/// A share for each distribution or, of a replicated table, for each node.
class share_list {
 public:
  share_list(const table_definition& table, const cluster_shape& shape)
      : is_replicated_(table.distribution == distribution_kind::replicate) {
    for (const std::uint32_t i : is_replicated_ ? shape.members() : first_nodes(shape.distributions)) {
      shares_.push_back(is_replicated_ ? share{i} : share{shape.node_of(i), i});
    }
  }

  void add(distribution_id distribution, std::uint64_t rows, std::uint64_t bytes) {
    for (share& to : is_replicated_ ? std::span(shares_) : std::span(&shares_.at(distribution - 1), 1)) {
      to.rows += rows;
      to.kilobytes += (bytes + kibibyte - 1) / kibibyte;
    }
  }

  auto begin() const { return shares_.begin(); }
  auto end() const { return shares_.end(); }

 private:
  bool is_replicated_;
  std::vector<share> shares_;
};

share_list shares_of(const table_version& table, const cluster_shape& shape) {
  share_list shares(table.definition, shape);
  for (const auto& each : table.segments)
    shares.add(each->file.distribution, each->live_rows(), each->own_bytes());
  return shares;
}

small_result with_columns(std::vector<std::string> names) {
  small_result result{std::move(names)};
  for (const auto& name : result.names) {
    result.types.push_back(sql_type::of(name.ends_with("_id") ? type_id::int_ : type_id::bigint));
  }
  return result;
}

std::vector<value> row_of(std::initializer_list<int128> numbers) {
  std::vector<value> row;
  for (const int128 number : numbers) row.push_back(value::of_exact(number));
  return row;
}

}  // namespace

// A segment is all data: it has no index, and no room is set aside.
small_result space_used(const table_version& table, const cluster_shape& shape) {
  small_result result = with_columns({"rows", "reserved_space", "data_space", "index_space", "unused_space",
                                      "pdw_node_id", "distribution_id"});
  for (const auto& [node, distribution, rows, kilobytes] : shares_of(table, shape)) {
    result.rows.push_back(row_of({rows, kilobytes, kilobytes, 0, 0, node, distribution}));
  }
  return result;
}

small_result space_used(const database_entry& database, const cluster_shape& shape) {
  std::vector<std::uint64_t> kilobytes(shape.members().back() + 1);
  for (const auto& [schema_key, schema] : database.schemas) {
    for (const auto& [key, table] : schema.tables) {
      for (const auto& each : shares_of(*table, shape)) kilobytes[each.node] += each.kilobytes;
    }
  }
  small_result result =
      with_columns({"reserved_space", "data_space", "index_space", "unused_space", "pdw_node_id"});
  for (const node_id node : shape.members()) {
    result.rows.push_back(row_of({kilobytes[node], kilobytes[node], 0, 0, node}));
  }
  return result;
}

small_result partition_statistics(const table_version& table, const cluster_shape& shape) {
  small_result result = with_columns({"partition_number", "used_page_count", "reserved_page_count",
                                      "row_count", "pdw_node_id", "distribution_id"});
  result.types[0] = sql_type::of(type_id::int_);
  std::vector partitions(table.definition.partition_count(), share_list(table.definition, shape));
  for (const auto& each : table.segments) {
    for (const auto& part : each->shares()) {
      partitions.at(part.partition - 1).add(each->file.distribution, part.live_rows, part.bytes);
    }
  }
  for (int number = 1; const auto& partition : partitions) {
    for (const auto& [node, distribution, rows, kilobytes] : partition) {
      result.rows.push_back(row_of({number, pages_in(kilobytes * kibibyte), pages_in(kilobytes * kibibyte),
                                    rows, node, distribution}));
    }
    ++number;
  }
  return result;
}

std::vector<small_result> space_summary(const table_version* table, const database_entry& database,
                                        const cluster_shape& shape) {
  std::uint64_t bytes = 0;
  for (const auto& row : (table != nullptr ? space_used(*table, shape) : space_used(database, shape)).rows) {
    bytes += row[table != nullptr ? 1 : 0].exact * kibibyte;
  }
  const auto texts = [](std::vector<std::string> names, const std::vector<std::string>& cells) {
    small_result result{
        std::move(names), std::vector(cells.size(), sql_type::sized(type_id::nvarchar, 128)), {{}}};
    for (const auto& each : cells) result.rows[0].push_back(value::of_bytes(each));
    return result;
  };
  const std::string size = fmt::format("{} KB", bytes / kibibyte);
  if (table != nullptr) {
    return {texts({"name", "rows", "reserved", "data", "index_size", "unused"},
                  {table->definition.name, std::to_string(table->rows), size, size, "0 KB", "0 KB"})};
  }
  return {texts({"database_name", "database_size", "unallocated space"},
                {database.name, fmt::format("{:.2f} MB", static_cast<double>(bytes) / mebibyte), "0.00 MB"}),
          texts({"reserved", "data", "index_size", "unused"}, {size, size, "0 KB", "0 KB"})};
}

}  // namespace sixty::system_views
