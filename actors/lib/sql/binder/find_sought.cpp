#include "actors/lib/sql/binder/find_sought.hpp"

#include <algorithm>

#include "actors/lib/schema/constraints.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::expression_kind;
using id_set = std::set<object_id>;

/// It can be bound twice, and has the same value both times.
bool is_plain(const tsql::expression& written) {
  using enum expression_kind;
  const bool is_object_id =
      written.kind == call && written.name.empty() && same_word(written.text, "OBJECT_ID");
  return (written.is_literal() || is_object_id ||
          is_one_of(written.kind, variable, unary, arithmetic, cast)) &&
         std::ranges::all_of(written.operands, is_plain);
}

class seeker {
 public:
  explicit seeker(const binding& context)
      : context_(context), reader_(*context.statement.session.system_views) {}

  sought_objects find(const tsql::select_block& block) {
    for (const auto& each : block.from) visit(each);
    const stretch all{0, views_.size()};
    if (block.filter && !views_.empty()) read(*block.filter, all, all);
    // Each round takes what is known over one more equality.
    for (std::size_t round = 0; round < links_.size(); ++round) {
      for (const auto& [from, to] : links_) {
        if (const auto known = sought_.find(from); known != sought_.end())
          sought_.try_emplace(to, known->second);
      }
    }
    return std::move(sought_);
  }

 private:
  struct mentioned_view {
    const tsql::table_reference* written;
    std::string name;
    const database_entry* database;
  };

  /// Some of `views_`.
  struct stretch {
    std::size_t first;
    std::size_t end;
  };

  struct key_column {
    std::size_t view;
    object_key key;

    bool is_in(stretch views) const { return view >= views.first && view < views.end; }
  };

  void visit(const tsql::table_reference& table) {
    if (table.what == tsql::table_reference::kind::table) add_if_system_view(table);
    if (table.what != tsql::table_reference::kind::join) return;
    const std::size_t first = views_.size();
    visit(table.sides[0]);
    const std::size_t middle = views_.size();
    visit(table.sides[1]);
    const stretch both{first, views_.size()};
    using enum tsql::join_kind;
    if (!table.condition || both.first == both.end || table.join == full) return;
    read(*table.condition, both,
         {table.join == left ? middle : both.first, table.join == right ? middle : both.end});
  }

  /// One that is named without its schema might be a common table.
  void add_if_system_view(const tsql::table_reference& table) {
    const auto name = system_view_name(table.name);
    if (!name || (table.name.parts.size() == 1 && context_.common_tables != nullptr)) return;
    attempt([&] {
      const found_table found = context_.objects.find(table.name);
      if (!found.exists()) views_.push_back({&table, *name, found.database});
    });
  }

  std::optional<key_column> key_of(const tsql::expression& written, stretch seen) const {
    if (written.kind != expression_kind::column || written.name.size() > 2) return std::nullopt;
    for (std::size_t i = seen.first; i < seen.end; ++i) {
      const tsql::table_reference& table = *views_[i].written;
      if (written.name.size() == 2 &&
          !same_name(written.name[0], table.alias ? table.alias->text : table.name.parts.back())) {
        continue;
      }
      if (const object_key key = reader_.key_in(views_[i].name, written.name.back());
          key != object_key::none) {
        return key_column{i, key};
      }
    }
    return std::nullopt;
  }

  /// The condition can name the views `seen`, and drops rows of those that are `filtered`.
  void read(const tsql::expression& condition, stretch seen, stretch filtered) {
    const auto& operands = condition.operands;
    if (condition.kind == expression_kind::conjunction) {
      for (const auto& each : operands) read(each, seen, filtered);
    } else if (condition.kind == expression_kind::in_list) {
      read_equality(operands[0], std::span(operands).subspan(1), seen, filtered);
    } else if (condition.kind == expression_kind::comparison && condition.text == "=") {
      read_equality(operands[0], {&operands[1], 1}, seen, filtered);
      read_equality(operands[1], {operands.data(), 1}, seen, filtered);
    }
  }

  void read_equality(const tsql::expression& tested, std::span<const tsql::expression> candidates,
                     stretch seen, stretch filtered) {
    const auto column = key_of(tested, seen);
    if (!column || !column->is_in(filtered)) return;
    const mentioned_view& view = views_[column->view];
    if (const auto other = candidates.size() == 1 ? key_of(candidates[0], seen) : std::nullopt) {
      // Tables of two schemas can have one name, and all objects without a parent have 0 for it.
      if (column->key != object_key::name && other->key != object_key::name &&
          (column->key == object_key::id || other->key == object_key::id)) {
        links_.emplace_back(views_[other->view].written, view.written);
      }
      return;
    }
    id_set owners;
    for (const auto& each : candidates) {
      auto found = owners_for(each, column->key, *view.database);
      if (!found) return;
      owners.merge(*found);
    }
    sought_.try_emplace(view.written, std::move(owners));
  }

  std::optional<id_set> owners_for(const tsql::expression& written, object_key key,
                                   const database_entry& database) const {
    scalar given;
    if (!is_plain(written) || attempt([&] { given = bind_alone(written, context_); }) ||
        !given.is_constant()) {
      return std::nullopt;
    }
    if (given.constant.null) return id_set();
    if (key == object_key::name) {
      // Names that differ in their accents are filed apart.
      const collation rules = context_.objects.default_collation();
      if (!given.type.is_text() || !rules.tells(collation::accents | collation::code_points))
        return std::nullopt;
      return schema::owners_of_name(database, given.constant.bytes);
    }
    if (!given.type.is_integer() || given.constant.exact == 0) return std::nullopt;
    return schema::owners_of_id(database, static_cast<object_id>(given.constant.exact));
  }

  const binding& context_;
  const system_view_reader& reader_;
  std::vector<mentioned_view> views_;
  /// The second's rows matter only if they are of the same objects as some of the first's.
  std::vector<std::pair<const tsql::table_reference*, const tsql::table_reference*>> links_;
  sought_objects sought_;
};

}  // namespace

sought_objects find_sought(const tsql::select_block& block, const binding& context) {
  if (context.statement.session.system_views == nullptr || context.statement.wants_only_columns) return {};
  return seeker(context).find(block);
}

}  // namespace sixty::sql::binder
