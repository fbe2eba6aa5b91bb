#include "runtime/console/transcript.hpp"

#include "messages/base/words.hpp"
#include "runtime/client/row_formats.hpp"
#include "runtime/console/json_array.hpp"

namespace sixty {
namespace {

constexpr std::size_t most_bytes = 64 * mebibyte;
constexpr std::size_t most_results = 100;
constexpr std::size_t most_outputs = 10'000;
constexpr std::size_t most_commits_listed = 200;

/// It notes where each row ends, so that only the first need be kept.
class page_rows : public json_rows {
 public:
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): `write_rows` is a template over the format.
  /// JavaScript's numbers would round a large bigint.
  void integer(std::int64_t number) {
    (number >> 53) == 0 || (number >> 53) == -1 ? json_rows::integer(number) : text(std::to_string(number));
  }
  void end_row() {
    json_rows::end_row();
    ends.push_back(written.size());
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  std::vector<std::size_t> ends;
};

std::string json_of(const script_statement& statement) {
  return fmt::format(R"({{"line":{},"text":{},"commits":{}}})", statement.line, to_json(statement.text),
                     statement.commits);
}

std::string json_of(const std::optional<error>& fault) {
  return fault ? to_json(fmt::format("Error {}: {}", static_cast<int>(fault->number), fault->message))
               : "null";
}

std::string json_of(const result_column& column) {
  return fmt::format(R"({{"name":{},"type":{}}})", to_json(column.name), to_json(column.type));
}

}  // namespace

std::string run_outcome::to_json() const {
  constexpr std::array endings{"finished", "cancelled", "failed", "in_doubt"};
  return fmt::format(
      R"({{"how":"{}","error":{},"committed":{},"earlier_committed":{},"ended_at":{},"batch_line":{},)"
      R"("skipped_batches":{},"rolled_back":{},"database":{}}})",
      endings.at(static_cast<std::size_t>(how)), json_of(fault),
      json_array(committed, [](const auto& each) { return json_of(each); }), earlier_committed,
      ended_at ? json_of(*ended_at) : "null", batch_line, skipped_batches, transaction_state == -1,
      sixty::to_json(database));
}

bool transcript::add_output(std::string json) {
  counted_.reset();
  is_cut_ |= output_.size() == most_outputs || bytes_ + json.size() > most_bytes;
  if (is_cut_) return false;
  bytes_ += output_.emplace_back(std::move(json)).size();
  return true;
}

void transcript::begin_result(const std::vector<result_column>& columns) {
  is_cut_ |= results_.size() == most_results;
  is_amid_result_ = add_output(fmt::format(R"({{"result":{}}})", results_.size()));
  if (!is_amid_result_) return;
  results_.push_back({columns});
  if (kept_ != nullptr) kept_->begin_result(columns);
}

void transcript::add_columns(const result_rows& rows) {
  if (!is_amid_result_) return;
  if (kept_ != nullptr) kept_->add(rows);
  result& last = results_.back();
  const bool has_left_out = last.rows_shown < std::exchange(last.row_count, last.row_count + rows.rows.rows);
  if (has_left_out || last.rows_shown == most_rows_) return;
  page_rows text;
  protocol::write_rows(rows, text);
  // Some room is left for the messages and the error that may follow.
  const std::size_t room = most_bytes - std::min(most_bytes, bytes_ + mebibyte);
  const std::size_t shown = std::min<std::size_t>(
      std::ranges::upper_bound(text.ends, room) - text.ends.begin(), most_rows_ - last.rows_shown);
  if (shown == 0) return;
  last.rows += text.written.view().substr(0, text.ends[shown - 1]);
  last.rows_shown += shown;
  bytes_ += text.ends[shown - 1];
}

void transcript::add_rows(std::vector<protocol::row> /*rows*/) {
  fail(errc::bad_message, "The server sent rows, where it was asked for columns.");
}

void transcript::add_message(std::string text) {
  add_output(fmt::format(R"({{"message":{}}})", sixty::to_json(std::move(text))));
}

void transcript::add_event(const script_event& event) {
  if (event.error) {
    if (is_amid_result_ && event.is_amid_result && kept_ != nullptr) kept_->give_up_last();
    add_output(fmt::format(R"({{"error":{}}})", json_of(event.error)));
    return;
  }
  changes all{event.line, event.rows, 1};
  if (counted_ && counted_->line == event.line) {
    all = {event.line, counted_->rows + event.rows, counted_->times + 1};
    bytes_ -= output_.back().size();
    output_.pop_back();
  }
  if (add_output(fmt::format(R"({{"line":{},"changed":{},"times":{}}})", all.line, all.rows, all.times)))
    counted_ = all;
}

void transcript::add_effects(const job_effects& effects) {
  for (const auto& each : effects.committed) add_committed(each);
  outcome.ended_at = effects.ended_at;
  outcome.transaction_state = effects.transaction_state;
  outcome.database = effects.database;
}

void transcript::add_committed(const script_statement& statement) {
  auto& listed = outcome.committed;
  if (!listed.empty() && listed.back().line == statement.line && listed.back().text == statement.text) {
    listed.back().commits += statement.commits;
    return;
  }
  listed.push_back(statement);
  if (listed.size() > most_commits_listed) {
    listed.pop_front();
    ++outcome.earlier_committed;
  }
}

std::string transcript::to_json() const {
  const auto json_of_result = [&, place = std::size_t{0}](const result& each) mutable {
    return fmt::format(R"({{"columns":{},"rows":[{}],"row_count":{},"is_kept":{}}})",
                       json_array(each.columns, [](const auto& column) { return json_of(column); }),
                       std::string_view(each.rows).substr(each.rows.empty() ? 0 : 1), each.row_count,
                       kept_ != nullptr && kept_->has_whole(place++));
  };
  return fmt::format(R"({{"results":{},"output":[{}],"is_cut":{},"download_key":"{}","outcome":{}}})",
                     json_array(results_, json_of_result), join(output_, ","), is_cut_,
                     kept_ != nullptr ? kept_->key : "", outcome.to_json());
}

}  // namespace sixty
