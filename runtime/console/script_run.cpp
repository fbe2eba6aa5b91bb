#include "runtime/console/script_run.hpp"

#include "messages/base/words.hpp"
#include "runtime/client/batch_splitter.hpp"

namespace sixty {
namespace {

std::vector<script_batch> batches_of(std::string_view script) {
  batch_splitter splitter;
  std::vector<script_batch> batches;
  const auto keep = [&](std::optional<script_batch> batch) {
    if (batch && batch->times > 0 && !trim(batch->text).empty()) batches.push_back(std::move(*batch));
  };
  while (!script.empty()) {
    const std::size_t size = std::min(script.find('\n'), script.size() - 1) + 1;
    keep(splitter.add_line(script.substr(0, size)));
    script.remove_prefix(size);
  }
  keep(splitter.take_rest());
  return batches;
}

}  // namespace

void run_script(connection& session, std::string_view script, std::uint32_t first_line, transcript& written,
                const std::function<bool()>& wants_stop) {
  using enum run_outcome::ending;
  run_outcome& outcome = written.outcome;
  for (const auto& batch : batches_of(script)) {
    for (std::uint64_t i = 0; i < batch.times; ++i) {
      if (outcome.how == finished && wants_stop()) outcome.how = cancelled;
      if (outcome.how != finished) {
        outcome.skipped_batches = true;
        return;
      }
      outcome.batch_line = first_line - 1 + batch.first_line;
      const auto lost = attempt([&] { outcome.fault = session.run(batch.text, written, wants_stop); });
      if (lost) {
        outcome.fault = lost;
        written.add_event({.error = lost, .is_amid_result = true});
      }
      if (!outcome.fault) continue;
      const errc number = outcome.fault->number;
      outcome.how = lost || number == errc::commit_in_doubt ? in_doubt
                    : number == errc::cancelled             ? cancelled
                                                            : failed;
    }
  }
}

}  // namespace sixty
