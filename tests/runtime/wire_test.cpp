#include <catch2/catch.hpp>

#include "actors/host/address_book.hpp"
#include "messages/protocol/catalog.hpp"
#include "messages/protocol/client.hpp"
#include "messages/protocol/cluster.hpp"
#include "messages/protocol/control.hpp"
#include "messages/protocol/distribution.hpp"
#include "messages/protocol/dms.hpp"
#include "messages/protocol/door.hpp"
#include "messages/protocol/engine.hpp"
#include "messages/protocol/history.hpp"
#include "messages/protocol/loader.hpp"
#include "messages/protocol/monitor.hpp"
#include "messages/protocol/mover.hpp"
#include "messages/protocol/session.hpp"
#include "runtime/bus/bus_frame.hpp"
#include "runtime/bus/socket.hpp"
#include "runtime/client/protocol.hpp"
#include "tests/support/values.hpp"

using namespace sixty;
using namespace sixty::test;
using Catch::Contains;

namespace {

byte_buffer packed_rows() {
  const auto types = types_of(columns_named({"a int", "b varchar(9)"}));
  const envelope mail = envelope_for<distribution_interface>(
      7, row_batch{
             {5, 1, 9}, 3, 4, batch_of(types, {{value::of_exact(-1), {}}, {{}, value::of_bytes("text")}})});
  byte_buffer frame = pack_bus_frame(&mail);
  stamp_bus_frame(frame, {2, ~0ULL, 1ULL << 40});
  return frame;
}

template <class Interface, class Message>
Message across_bus(const Message& message) {
  const envelope mail = envelope_for<Interface>(1, message);
  const envelope got = unpack_bus_frame(share(pack_bus_frame(&mail))).mail.value_or(envelope());
  return std::get<Message>(std::any_cast<const typename Interface::message&>(got.body));
}

void check_crosses(const envelope& mail) {
  const std::string packed(pack_bus_frame(&mail).view());
  const envelope got = unpack_bus_frame(frame_of(packed)).mail.value_or(envelope());
  CHECK(pack_bus_frame(&got).view() == packed);
}

template <class Interface>
void check_each_crosses() {
  using message = Interface::message;
  []<std::size_t... Each>(std::index_sequence<Each...>) {
    (check_crosses({{Interface::kind, 1}, message(std::in_place_index<Each>)}), ...);
  }(std::make_index_sequence<std::variant_size_v<message>>());
}

}  // namespace

TEST_CASE("Rows cross the wire unchanged") {
  const auto [stamp, mail] = unpack_bus_frame(share(packed_rows()));
  CHECK(stamp.sender == 2);
  CHECK(stamp.sequence == 1ULL << 40);
  const envelope got = mail.value_or(envelope());
  CHECK(got.to == address{role::distribution, 7});
  const auto& read = std::get<row_batch>(std::any_cast<const distribution_interface::message&>(got.body));
  CHECK(read.flow == flow_id{5, 1, 9});
  CHECK(got.bytes == read.rows.size());
  CHECK(load<std::int32_t>(read.rows.columns[0].values.data()) == -1);
  CHECK(read.rows.columns[1].is_null(0));
  CHECK(read.rows.columns[1].bytes_at(1) == "text");
}

TEST_CASE("Every message of every role can cross the wire") {
  check_each_crosses<control_interface>();
  check_each_crosses<catalog_interface>();
  check_each_crosses<session_interface>();
  check_each_crosses<loader_interface>();
  check_each_crosses<dms_interface>();
  check_each_crosses<engine_interface>();
  check_each_crosses<distribution_interface>();
  check_each_crosses<monitor_interface>();
  check_each_crosses<client_interface>();
  check_each_crosses<cluster_interface>();
  check_each_crosses<mover_interface>();
  check_each_crosses<history_interface>();
  check_each_crosses<door_interface>();
}

TEST_CASE("A snapshot and a commit's changes cross the wire whole") {
  table_definition defined{.id = 7, .name = "Sales", .columns = columns_named({"a int"})};
  defined.columns[0].default_text = "(1)";
  auto table = std::make_shared<table_version>(defined);
  table->segments.push_back(std::make_shared<segment>(
      segment{.rows = 9, .deleted = std::make_shared<row_marks>(row_marks{{5}, 2})}));
  snapshot view{.commit = 3};
  view.databases["w"].schemas["dbo"].tables.add(7, "Sales", table);

  const snapshot_ptr read =
      across_bus<mover_interface>(new_snapshot{std::make_shared<snapshot>(view)}).latest;
  const table_ptr found = table_with_id(*read, 7);
  REQUIRE(found != nullptr);
  CHECK(found->definition.columns.at(0).default_text == "(1)");
  CHECK(found->segments.at(0)->live_rows() == 7);
  CHECK(read->server->principals == view.server->principals);

  const workload_group group{.name = "g", .reserved = 12.5};
  const auto changes = across_bus<catalog_interface>(
                           commit_changes{.changes = {change::create_view{.type = "P"},
                                                      change::alter_rules{1, rule_edit::add_group{group}}}})
                           .changes;
  CHECK(std::get<change::create_view>(changes.at(0)).type == "P");
  CHECK(std::get<rule_edit::add_group>(std::get<change::alter_rules>(changes.at(1)).edit).made == group);
}

TEST_CASE("The wire carries a call's values, and shows clients only their part of an error") {
  const value large = value::of_exact(-(int128{3} << 100) + 1);
  const auto returned = across_bus<client_interface>(call_returned{.arguments = {{.given = large}}});
  CHECK((returned.arguments.at(0).given == large));

  const refusal refused{{.message = "No.", .procedure = "dbo.Inner"}};
  CHECK(across_bus<client_interface>(refused).error.procedure == "dbo.Inner");
  CHECK(protocol::pack<protocol::reply>(refused).view.find("dbo.Inner") == std::string_view::npos);
}

TEST_CASE("A cut or damaged frame is refused or read, and never crashes") {
  const std::string whole(packed_rows().view());
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_AS(unpack_bus_frame(frame_of(whole.substr(0, size))), failure);
  }
  CHECK_THROWS_WITH(unpack_bus_frame(frame_of(whole + "x")), Contains("bytes after its end"));
  dice roll(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string damaged = whole;
    damaged[roll.below(damaged.size())] = static_cast<char>(roll.below(256));
    const auto fault = attempt([&] { unpack_bus_frame(frame_of(damaged)); });
    if (fault && fault->number != errc::bad_message) FAIL(fault->message);
  }
}

TEST_CASE("A request has to be just what its type says") {
  const auto [bytes, said] = GENERATE(table<std::string, const char*>({
      {"\xDD\xFF\xFF\xFF\xFF", "limits"},
      {"\x81\xA4type\xA3sql", "lacks its field 'text'"},
      {"\x82\xA4type\xA3sql\xA4text\x01", "a string"},
      {"\x82\xA4type\xA4more\xA1x\x01", "unknown field 'x'"},
      {"\x82\xA4type\xA4wait\xA3job\xFF", "in range"},
      {"\x81\xA4type\xA4sing", "unknown type"},
  }));
  CHECK_THROWS_WITH(protocol::unpack<protocol::request>(frame_of(bytes)), Contains(said));
}
