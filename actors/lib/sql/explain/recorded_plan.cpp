#include "actors/lib/sql/explain/recorded_plan.hpp"

#include <pugixml.hpp>
#include <sstream>

#include "actors/lib/sql/explain/xml_text.hpp"

namespace sixty::sql::explain {

std::string recorded_plan_xml(std::span<const step_record> steps) {
  pugi::xml_document xml;
  pugi::xml_node plan = xml.append_child("ShowPlanXML");
  plan.append_attribute("xmlns") = "http://schemas.microsoft.com/sqlserver/2004/07/showplan";
  plan.append_attribute("Version") = "1.2";
  plan.append_attribute("Build") = "12.0.2000.8";
  pugi::xml_node statements =
      plan.append_child("BatchSequence").append_child("Batch").append_child("Statements");
  for (int number = 1; const step_record& step : steps) {
    pugi::xml_node statement = statements.append_child("StmtSimple");
    statement.append_attribute("StatementText") = fit_for_xml(step.command).c_str();
    statement.append_attribute("StatementId") = number++;
    statement.append_attribute("StatementType") = step.operation.c_str();
    statement.append_attribute("StatementEstRows") = step.estimated_rows;
  }
  std::ostringstream text;
  xml.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str();
}

}  // namespace sixty::sql::explain
