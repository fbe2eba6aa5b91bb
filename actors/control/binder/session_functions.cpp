// Functions whose value depends on the session, the server or the clock, and so is a constant in a statement.
#include "actors/control/binder/special_functions.hpp"
#include "messages/base/words.hpp"
#include "messages/values/calendar.hpp"

namespace sixty {
namespace {

special_function clock_as(type_id id) {
  return {0, 0, [=](call_site& call) {
            return make_integer(from_moment({call.context.statement.session.now}, sql_type::of(id)), id);
          }};
}

special_function named(const std::function<std::string(const session_facts&)>& name_of) {
  return {0, 0, [=](call_site& call) { return call.name_constant(name_of(call.context.statement.session)); }};
}

special_function always_named(const std::string& name) {
  return named([=](const session_facts& /*session*/) { return name; });
}

scalar bind_server_property(call_site& call) {
  // Tools choose what to send by the edition, and 6 is that of a dedicated SQL pool.
  const std::map<std::string, scalar> properties{
      {"collation", call.name_constant(call.context.objects.view().defaults.collation_name)},
      {"edition", call.name_constant("sixty")},
      {"engineedition", make_integer(6)},
      {"instancename", call.name_constant(std::nullopt)},
      {"isclustered", make_integer(0)},
      {"isfulltextinstalled", make_integer(0)},
      {"isintegratedsecurityonly", make_integer(0)},
      {"issingleuser", make_integer(0)},
      {"lcid", make_integer(1033)},
      {"machinename", call.name_constant(std::nullopt)},
      {"productlevel", call.name_constant("RTM")},
      {"productversion", call.name_constant(SIXTY_VERSION)},
      {"servername", call.name_constant("sixty")},
      {"sqlcharsetname", call.name_constant("iso_1")}};
  return call.property(0, properties);
}

}  // namespace

function_table session_functions() {
  const special_function login = named([](const session_facts& session) { return session.login; });
  return {
      {"@@DATEFIRST", {0, 0, [](call_site&) { return make_integer(7, type_id::tinyint); }}},
      {"@@LANGUAGE", always_named("us_english")},
      {"@@SERVERNAME", always_named("sixty")},
      {"@@SPID", {0, 0, [](call_site& call) { return make_integer(call.context.statement.session.number); }}},
      {"@@VERSION", always_named("sixty " SIXTY_VERSION)},
      {"CURRENT_TIMESTAMP", clock_as(type_id::datetime)},
      {"CURRENT_USER", always_named("dbo")},
      {"GETDATE", clock_as(type_id::datetime)},
      {"GETUTCDATE", clock_as(type_id::datetime)},
      {"SERVERPROPERTY", {1, 1, bind_server_property}},
      {"SESSION_ID",
       named([](const session_facts& session) { return fmt::format("SID{}", session.number); })},
      {"SESSION_USER", always_named("dbo")},
      {"SUSER_NAME", login},
      {"SUSER_SNAME", login},
      {"SYSDATETIME", clock_as(type_id::datetime2)},
      {"SYSDATETIMEOFFSET", clock_as(type_id::datetimeoffset)},
      {"SYSTEM_USER", login},
      {"SYSUTCDATETIME", clock_as(type_id::datetime2)},
      {"USER_NAME", always_named("dbo")},
  };
}

}  // namespace sixty
