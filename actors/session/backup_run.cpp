#include "actors/session/backup_run.hpp"

#include "messages/protocol/distribution.hpp"

namespace sixty {

backup_run::backup_run(job_link& link, std::shared_ptr<backup_writer> writer, bool has_local_store,
                       std::shared_ptr<std::uint64_t> number, background_runner in_background)
    : link_(link),
      writer_(std::move(writer)),
      has_local_store_(has_local_store),
      number_(std::move(number)),
      in_background_(std::move(in_background)) {
  in_background_([writer = writer_, files = files_] { *files = writer->begin(); },
                 [this] {
                   first_ = link_.reserve_steps(files_->size());
                   go_on();
                 });
}

void backup_run::ask_for(std::uint32_t position, std::uint64_t offset) {
  const segment_file& wanted = files_->at(position);
  link_.session.send<distribution_interface>(
      link_.shape.address_of(has_local_store_ ? control_distribution : wanted.distribution),
      read_segment{{first_.job, first_.step + position, first_.session}, std::nullopt, wanted, offset});
}

void backup_run::go_on() {
  constexpr std::uint32_t at_once = 8;
  while (started_ < files_->size() && started_ < copied_ + at_once) ask_for(started_++, 0);
  if (copied_ == files_->size()) {
    in_background_([writer = writer_, number = number_] { *number = writer->finish(); },
                   [this] { is_finished_ = true; });
  }
}

void backup_run::on(const segment_piece& piece) {
  if (piece.flow.job != first_.job || link_.is_retired(piece.flow.step)) return;
  const std::uint32_t position = piece.flow.step - first_.step;
  const auto is_whole = std::make_shared<bool>();
  in_background_(
      [=, writer = writer_, file = files_->at(position)] {
        *is_whole = writer->write(file, piece.offset, piece.bytes.view);
      },
      [this, is_whole, position, end = piece.offset + piece.bytes.view.size()] {
        if (!*is_whole) return ask_for(position, end);
        ++copied_;
        go_on();
      });
}

std::optional<statement_outcome> backup_run::take_outcome() {
  return is_finished_ ? std::optional(statement_outcome{{}, copied_}) : std::nullopt;
}

}  // namespace sixty
