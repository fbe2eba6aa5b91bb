#pragma once

#include "actors/lib/sql/binder/binding.hpp"
#include "messages/catalog/workload.hpp"
#include "messages/plan/activity.hpp"
#include "messages/plan/node_limits.hpp"
#include "messages/plan/restore_point.hpp"

namespace sixty::system_views {

/// A value for whatever column it is given to. A time is given in UTC ticks, where 0 is NULL.
struct cell {
  cell(std::nullopt_t /*null*/) {}
  template <std::integral T>
  cell(T number) : held(value::of_exact(number)) {}
  cell(double number) : held(value::of_real(number)) {}
  cell(const char* text) : held(value::of_bytes(text)) {}
  cell(std::string_view text) : held(value::of_bytes(std::string(text))) {}
  cell(std::string text) : held(value::of_bytes(std::move(text))) {}
  template <class T>
  cell(const std::optional<T>& given) : held(given ? cell(*given).held : value()) {}

  value held;
};
using cells = std::vector<cell>;

inline cell only_if(bool is_known, cell given) { return is_known ? std::move(given) : std::nullopt; }
inline cell unless_empty(const std::string& text) { return only_if(!text.empty(), text); }
cells operator+(cells first, const cells& second);
/// Of 8 KB, as SQL Server counts space.
constexpr std::uint64_t pages_in(std::uint64_t bytes) { return (bytes + 8 * kibibyte - 1) / (8 * kibibyte); }

/// What the views know of the warehouse, beyond the statement's snapshot.
struct warehouse_facts {
  cluster_shape shape;
  const node_limits& limits;
  /// These two give nothing the first time. The statement is then bound again, once the answers have come.
  std::function<const activity&(activity_parts)> history;
  std::function<const metrics_report&()> metrics;
  warehouse_scale scale;
  std::function<std::vector<restore_point>()> restore_points;
};

/// What a view is filled from, and where its rows go.
struct view_source : warehouse_facts {
  const database_entry& database;
  const sql::binder::binding& context;
  /// Takes a value for each of the columns that are neither constant nor NULL, in order.
  std::function<void(const cells&)> add;
  /// If set, the only tables and views whose rows can matter.
  const std::set<object_id>* only = nullptr;

  /// This and `database` have only what the identity may know of.
  const snapshot& view() const { return context.objects.visible(); }
  const schema::rights& held() const { return context.objects.held(); }
  /// As DB_ID gives it.
  object_id database_id(object_id stored) const;
  /// NULL unless the identity may read it.
  cell definition_of(const schema_object& object) const;
  std::int64_t now() const { return context.statement.session.now; }
  /// The database's, with or without its constraints.
  std::vector<schema_object> objects(bool with_constraints = false) const;
  /// Those that sixty stores.
  std::vector<schema_object> tables() const;
  std::vector<schema_object> system_objects() const;
  /// The identity's own, unless it may view the state of their database or of the server.
  std::vector<request_ptr> requests(bool only_running = false) const;
  std::vector<session_record> sessions() const;
  /// Control, and then the compute nodes.
  std::vector<node_id> nodes() const;
};

/// What a view's rows come from, which says how little of the catalog it can be given.
enum class row_origin : std::uint8_t {
  anything,
  /// Nothing that is in a schema.
  no_object,
  /// Each row that names a table, a view or a constraint comes from that object alone.
  one_object,
  /// The same, but its ids and names are those of one table's physical parts.
  one_part,
};

struct system_view {
  std::string name;
  /// "id int, is_new|is_hidden bit=0, owner int?": a constant follows =, ? marks a column that is always
  /// NULL, and | parts the names of columns that are alike. Another view's name stands for all of that one's
  /// columns.
  std::string columns;
  /// Null for a view of things that sixty has none of.
  std::function<void(const view_source&)> fill;
  row_origin origin = row_origin::anything;
};
using view_list = std::vector<system_view>;

// The families. Where a view has no origin of its own, declarations.cpp gives it its family's.
view_list server_views();
view_list object_views();
view_list index_views();
view_list information_schema_views();
view_list node_views();
view_list activity_views();
view_list access_views();
view_list workload_views();
view_list external_views();
view_list rule_views();
view_list query_store_views();
view_list own_views();
view_list table_views();
view_list empty_views();

class live_views : public sql::binder::system_view_reader {
 public:
  live_views(warehouse_facts facts, std::function<void()> on_read)
      : facts_(std::move(facts)), on_read_(std::move(on_read)) {}

  sql::binder::system_rows read(const std::string& name, const database_entry& database,
                                const sql::binder::binding& context,
                                const std::set<object_id>* only) const override;
  sql::binder::object_key key_in(const std::string& view, std::string_view column) const override;
  const std::vector<schema_object>& objects() const override;
  std::vector<column_definition> columns(object_id view, const sql::binder::binding& context) const override;

 private:
  warehouse_facts facts_;
  std::function<void()> on_read_;
};

}  // namespace sixty::system_views
