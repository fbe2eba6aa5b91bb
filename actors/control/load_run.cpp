#include "actors/control/load_run.hpp"

#include "actors/common/secrets.hpp"
#include "actors/control/binder/bind_definitions.hpp"
#include "actors/control/planner/plan.hpp"
#include "actors/control/tsql/parser.hpp"
#include "actors/dms/interface.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

table_version table_for(const begin_load& request, const object_names& objects) {
  const tsql::dotted_name name = tsql::parse_object_name(request.table);
  const found_table found = objects.find(name);
  if (found.table && found.table->load_ids->contains(request.id)) {
    fail(errc::load_repeated, "A load with the id {} has been applied to {} already.",
         quoted_excerpt(request.id), found.name());
  }
  if (request.new_table.empty()) {
    if (!found.table && found.view == nullptr) {
      fail(errc::unknown_object, "{} Make the table first, with CREATE TABLE or `sixty load --create`.",
           objects.describe_missing(name));
    }
    return *objects.table(name).table;
  }
  if (found.table) {
    fail(errc::object_exists, "The table {} exists already. To add rows to it, leave out --create.",
         found.name());
  }
  auto statements = tsql::parse_batch("CREATE TABLE t " + request.new_table);
  auto* create =
      statements.size() == 1 ? std::get_if<tsql::create_table_statement>(statements.data()) : nullptr;
  if (create == nullptr) {
    fail(errc::bad_message, "A load's new table has to be a list of columns, with its options.");
  }
  create->name = name;
  return table_version(std::get<change::create_table>(bind_changes(*create, objects).at(0)).definition);
}

}  // namespace

load_run::load_run(job_link& link, begin_load request, const object_names& objects, const node_limits& limits,
                   std::vector<load_door> doors,
                   std::function<void(const flow_id&, const load_grant&)> start_loader)
    : link_(link),
      request_(std::move(request)),
      flow_(link.reserve_steps(1)),
      table_(table_for(request_, objects)),
      start_loader_(std::move(start_loader)),
      nodes_opening_(link.shape.nodes) {
  if (request_.mode == load_mode::reload) table_.remove_all_segments();
  const table_definition& table = table_.definition;
  const open_flow opening{flow_, target_for(table), routing_for(table, link.shape, link.job()),
                          random_token(32)};
  grant_ = {objects.find(tsql::parse_object_name(request_.table)).schema->name + "." + table.name,
            table.columns,
            opening.ticket,
            limits.chunk_size,
            std::move(doors),
            opening.route.keys,
            link.shape.distributions,
            limits.mailbox_limit};
  write_.emplace(link, flow_, link.shape.nodes, table_.delta_bytes);
  for (node_id node = 1; node <= link.shape.nodes; ++node) link.session.send<dms_interface>(node, opening);
}

void load_run::on(const flow_opened& opened) {
  if (opened.flow == flow_ && --nodes_opening_ == 0) start_loader_(flow_, grant_);
}

void load_run::finish(const load_totals& totals) {
  if (nodes_opening_ > 0 || totals_ || totals.chunks.size() != link_.shape.nodes) {
    fail(errc::bad_message, "The load's totals came out of turn, or do not list every node.");
  }
  totals_ = totals;
  for (node_id node = 1; node <= link_.shape.nodes; ++node) {
    link_.session.send<dms_interface>(node, close_flow{flow_, totals.chunks[node - 1]});
  }
}

std::optional<std::vector<change::any>> load_run::take_outcome() {
  if (!write_->is_sealed()) return std::nullopt;
  if (write_->rows() != totals().rows) {
    fail(errc::stream_broken, "{} rows were stored, but {} were read.", write_->rows(), totals().rows);
  }
  const object_id id = table_.definition.id;
  auto segments = write_->take_segments();
  for (const auto& each : segments) table_.add(std::make_shared<const segment>(each));
  std::vector<change::any> changes;
  if (id != 0 && request_.mode == load_mode::reload) changes.emplace_back(change::truncate_table{id});
  changes.push_back(id == 0 ? change::any(change::create_table{table_.definition, std::move(segments)})
                            : change::add_segments{id, std::move(segments)});
  if (!request_.id.empty()) changes.emplace_back(change::record_load{id, request_.id});
  return changes;
}

}  // namespace sixty
