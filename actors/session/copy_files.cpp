#include "actors/session/copy_files.hpp"

#include <algorithm>

#include "actors/lib/lake/deal_files.hpp"
#include "actors/lib/lake/format_options.hpp"
#include "actors/lib/lake/list_files.hpp"
#include "actors/lib/sql/binder/bind_external.hpp"
#include "actors/lib/store/store_url.hpp"
#include "actors/lib/text/infer_table.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

bool is_local(const file_piece& file) { return file.store->kind == store_kind::folder; }

/// As in a storage account, /errors is within the container.
store_path error_folder_of(const tsql::copy_statement& written, const storage::import_rules& rules) {
  const std::string& folder = written.error_folder;
  const auto& credential = written.error_credential ? written.error_credential : written.credential;
  if (storage::is_url(folder)) return rules.locate(folder, credential);
  if (folder.starts_with('/') && !storage::is_url(written.locations[0]))
    return rules.locate(folder, std::nullopt);
  const store_path within = lake::path_under(rules.container_of(written.locations[0], credential), folder);
  if (!within.is_local() && std::ranges::count(split(folder, '/'), "..") > 0)
    fail(errc::bad_argument, "ERRORFILE cannot have .. in it.");
  return within;
}

copied_files list_for(const tsql::copy_statement& written, const storage::import_rules& rules, job_id job,
                      const storage::cancellation& cancelled) {
  copied_files found;
  for (const std::string& each : written.locations) {
    const store_path location = rules.locate(each, written.credential);
    std::ranges::move(lake::list_files(location, rules, cancelled).for_load(location.name()),
                      std::back_inserter(found.files));
  }
  if (!written.error_folder.empty())
    found.rejects = lake::stem_of_rejects(error_folder_of(written, rules), rules, job);
  return found;
}

/// A second run would list its rejected rows again.
void delete_rejects(const std::vector<reject_policy>& written) {
  for (const reject_policy& each : written) {
    const auto store = storage::open_store(each.store ? each.store : storage::local_files());
    store->remove(each.path);
    store->remove(each.reasons_path);
  }
}

}  // namespace

load_options options_of_copy(const tsql::copy_statement& written, const preparing& given) {
  load_options options = written.options;
  if (written.format) {
    const external_format& format =
        sql::binder::format_named(*written.format, given.context.objects.current_database());
    if (!format.is_parquet && (format.uses_type_defaults || written.creates_table)) {
      tsql::fail_unsupported(written.format->where,
                             "COPY INTO of text with USE_TYPE_DEFAULT or AUTO_CREATE_TABLE");
    }
    lake::apply_format(format, options);
  }
  if (options.values.dates == date_order::unknown)
    options.values.dates = given.context.statement.session.options.dates;
  return options;
}

std::string shown_locations(const tsql::copy_statement& written) {
  std::vector<std::string> shown;
  std::ranges::transform(written.locations, std::back_inserter(shown), storage::without_query);
  return join(shown, ", ");
}

preparation prepare_listing(const tsql::copy_statement& written, const load_options& options, bool creates,
                            const preparing& given) {
  storage::import_rules rules = given.session.settings.host->imports();
  rules.allows_any_folder =
      given.session.settings.owns_folder && given.context.objects.held().is_administrator();
  return {[=](statement_scope& scope) {
    const auto found = std::make_shared<copied_files>();
    const auto list = [=, progress = scope.file_progress(), job = scope.link.job(),
                       distributions = scope.link.shape.distributions] {
      *found = list_for(written, rules, job, text::cancellation_of(progress));
      text::load_files files{
          {found->files.begin(), creates ? found->files.end() : found->files.begin()}, options, progress};
      if (creates) found->new_table = text::infer_table(files, distributions);
    };
    return next::in_background{
        list, [found, has_credential = written.credential.has_value()](statement_scope& own) {
          if (has_credential && std::ranges::all_of(found->files, is_local)) {
            own.link.client.tell(
                notice{"The credential is not used, since COPY INTO reads the server's own files."});
          }
          own.facts.copied = std::move(*found);
          return next::prepare_again();
        }};
  }};
}

load_shares shares_of_copy(const load_options& options, statement_scope& scope) {
  const session_settings& settings = scope.session.settings;
  const copied_files& listed = scope.facts.copied.value();
  const bool has_local_files =
      std::ranges::any_of(listed.files, is_local) || (listed.rejects && listed.rejects->is_local());
  load_shares work{.is_on_control = has_local_files && !settings.has_local_store};
  const lake::cutting how{
      settings.limits.chunk_size,
      !scope.facts.caution.keeps_files_whole && options.encoding == encoding_named("UTF8"),
      options.kind == file_kind::parquet};
  auto shares = lake::shares_of(listed.files, how, work.is_on_control ? 1 : scope.link.shape.nodes);
  std::vector<reject_policy> rejects;
  for (auto& pieces : shares) {
    load_share& share = work.shares.emplace_back(load_share{.pieces = std::move(pieces), .options = options});
    if (!listed.rejects) continue;
    lake::name_rejects(share.options.rejects, *listed.rejects,
                       shares.size() > 1 ? fmt::format("_{}", work.shares.size()) : "");
    rejects.push_back(share.options.rejects);
  }
  if (rejects.empty()) return work;
  scope.clear_up = [rejects](const file_reports& /*exported*/, const error& /*fault*/, bool starts_again) {
    if (starts_again) delete_rejects(rejects);
  };
  return work;
}

}  // namespace sixty
