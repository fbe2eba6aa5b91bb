// Master keys, credentials, data sources, file formats, and CREATE EXTERNAL TABLE.
#include <algorithm>

#include "actors/lib/lake/list_files.hpp"
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/binder/bind_external.hpp"
#include "actors/session/commands.hpp"
#include "actors/session/external_access.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {
namespace {

using key_verb = tsql::master_key_statement::kind;

/// As many as make 256 bits.
constexpr std::size_t key_characters = 44;

/// The key, and the place of that password's copy of it.
std::pair<std::string, std::size_t> open_with_password(const master_key& key,
                                                       const tsql::master_key_statement& written) {
  for (std::size_t i = 0; i < key.by_passwords.size(); ++i) {
    if (auto opened = os::unseal_with_password(key.by_passwords[i], *written.password))
      return {std::move(*opened), i};
  }
  tsql::fail_at(written.where, errc::wrong_key_password, "That does not open the master key.");
}

master_key new_key(const std::string& secret, const tsql::master_key_statement& written,
                   const external_access& access, const sql::binder::binding& context) {
  const std::int64_t now = context.statement.session.now;
  master_key made{context.objects.view().ids->next(), {}, os::seal(secret, access.service_key()), now, now};
  if (written.password) made.by_passwords.push_back(os::seal_with_password(secret, *written.password));
  return made;
}

void regenerate(rule_edit::replace_key& edit, const tsql::master_key_statement& written,
                const external_access& access, const sql::binder::binding& context) {
  std::string old_secret;
  const auto fault =
      attempt([&] { old_secret = access.master_key_of(*context.objects.current_database().rules); });
  if (fault && !written.is_forced) throw failure(*fault);
  const std::string secret = os::random_token(key_characters);
  edit.made = new_key(secret, written, access, context);
  edit.made->created = edit.old->created;
  // Someone has chosen that the server shall not open it alone.
  if (edit.old->by_service.empty()) edit.made->by_service.clear();
  for (auto& [name, each] : edit.credentials) {
    if (const auto opened = os::unseal(each.sealed_secret, old_secret))
      each.sealed_secret = os::seal(*opened, secret);
  }
}

void change_encryption(master_key& key, const tsql::master_key_statement& written,
                       const external_access& access, const access_rules& rules) {
  if (written.what == key_verb::add_encryption && written.password) {
    key.by_passwords.push_back(os::seal_with_password(access.master_key_of(rules), *written.password));
  } else if (written.what == key_verb::add_encryption) {
    key.by_service = os::seal(access.master_key_of(rules), access.service_key());
  } else if (written.password) {
    key.by_passwords.erase(key.by_passwords.begin() +
                           static_cast<std::ptrdiff_t>(open_with_password(key, written).second));
  } else {
    key.by_service.clear();
  }
  if (written.what == key_verb::drop_encryption && key.by_passwords.empty()) {
    tsql::fail_at(written.where, errc::master_key_in_use,
                  "The master key would be left with no way to open it after a restore. Add another first.");
  }
}

rule_edit::replace_key key_edit(const tsql::master_key_statement& written, const preparing& given) {
  const access_rules& rules = *given.context.objects.current_database().rules;
  const external_access access(given.session);
  rule_edit::replace_key edit{rules.key, rules.key, rules.credentials, rules.credentials};
  if (written.what == key_verb::create) {
    edit.made = new_key(os::random_token(key_characters), written, access, given.context);
  } else if (written.what == key_verb::drop) {
    for (const auto& [name, each] : rules.credentials) {
      if (!each.sealed_secret.empty())
        tsql::fail_at(written.where, errc::master_key_in_use,
                      "The credential '{}' is encrypted with the master key. Drop that first.", each.name);
    }
    edit.made.reset();
  } else if (written.what == key_verb::regenerate) {
    regenerate(edit, written, access, given.context);
  } else {
    change_encryption(*edit.made, written, access, rules);
    edit.made->modified = given.context.statement.session.now;
  }
  return edit;
}

/// A source is tried against the topology now, and again at each use.
void finish(data_source& made, bool has_new_location, const preparing& given) {
  if (has_new_location)
    made.is_owners = given.session.settings.owns_folder && given.context.objects.held().is_administrator();
  const external_access access(given.session);
  const store_path top = access.locate(made, "any/any", *given.context.objects.current_database().rules);
  if (top.is_local()) access.rules_for(made).confined(top.key);
}

}  // namespace

preparation prepare(const tsql::master_key_statement& written, const preparing& given) {
  const database_entry& database = given.context.objects.current_database();
  if (written.what != key_verb::close)
    given.context.objects.require("CONTROL", schema::guarded{&database}, written.where);
  if (given.is_check()) return {};
  if (database.id == temporary_database_id)
    tsql::fail_at(written.where, errc::bad_external, "tempdb cannot have a master key.");
  const std::optional<master_key>& key = database.rules->key;
  if (written.what == key_verb::create && key)
    tsql::fail_at(written.where, errc::master_key_exists, "The database has a master key already.");
  if (written.what != key_verb::create && !key)
    tsql::fail_at(written.where, errc::unknown_principal, "The database has no master key.");
  if (written.what != key_verb::open && written.what != key_verb::close) {
    return prepare_definition({{change::alter_rules{database.id, key_edit(written, given)}}});
  }
  const std::string opened = written.what == key_verb::open ? open_with_password(*key, written).first : "";
  return {[opened, id = key->id](statement_scope& scope) {
    scope.session.open_keys.erase(id);
    if (!opened.empty()) scope.session.open_keys[id] = opened;
    return next::done();
  }};
}

preparation prepare(const tsql::external_statement& written, const preparing& given) {
  auto bound = sql::binder::bind_external(written, given.context);
  if (!bound) return nothing_to_do();
  const access_rules& rules = *given.context.objects.current_database().rules;
  auto* put = given.is_check() ? nullptr : std::get_if<rule_edit::put_external>(&bound->edit);
  if (auto* source = put != nullptr ? std::get_if<data_source>(&put->made) : nullptr)
    finish(*source, written.options.contains("LOCATION"), given);
  if (auto* credential = put != nullptr ? std::get_if<scoped_credential>(&put->made) : nullptr;
      credential != nullptr && !credential->sealed_secret.empty()) {
    credential->sealed_secret =
        os::seal(credential->sealed_secret, external_access(given.session).master_key_of(rules));
    put->key = rules.key->id;
  }
  return prepare_definition({{std::move(*bound)}});
}

preparation prepare(const tsql::create_table_statement& written, const preparing& given) {
  preparation prepared = prepare_definition({sql::binder::bind_changes(written, given.context)});
  if (!written.options.external || given.is_check()) return prepared;
  const external_rule rule = *std::get<change::create_table>(prepared.changes.at(0)).definition.external;
  const external_access::place at =
      external_access(given.session)
          .place_of(rule, *given.context.objects.find(written.name).database->rules);
  prepared.run = [at, commit = std::move(prepared.run)](statement_scope& scope) {
    const auto exists = std::make_shared<bool>();
    const auto look = [=, progress = scope.file_progress()] {
      *exists = lake::list_files(at.location, at.rules, {progress, &progress->cancelled}).exists;
    };
    return next::in_background{look, [=](statement_scope& own) {
                                 if (!*exists)
                                   own.link.client.tell(notice{fmt::format("There is nothing at {} yet.",
                                                                           printable(at.location.name()))});
                                 return commit(own);
                               }};
  };
  return prepared;
}

}  // namespace sixty
