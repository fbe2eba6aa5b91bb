import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Advisor } from "./advisor";
import { select, usePolled } from "./api";
import { count, counted, size } from "./format";
import { field, figure, Grid } from "./grid";
import { Bar, Panel, Search } from "./parts";
import { linkTo, type Place } from "./place";
import { isReplicated, type Table, TableDetails } from "./table_details";

const question = `SELECT *, OBJECT_SCHEMA_NAME(object_id) AS schema_name, OBJECT_NAME(object_id) AS name FROM sys.sixty_skew
  ORDER BY wasted_bytes DESC, bytes DESC, table_name`;

function Waste({ table }: { table: Table }): JSX.Element {
  if (isReplicated(table)) return <span class="quiet">None: each node has a copy</span>;
  return (
    <>
      <Bar part={table.wasted_percent / 100} isBad={table.is_skewed > 0} />
      {table.wasted_percent.toFixed(1)}% {table.is_skewed > 0 && <span class="tag Failed">skewed</span>}{" "}
      {table.is_rising > 0 && <span class="tag Suspended">rising</span>}
    </>
  );
}

export function Tables({ place }: { place: Place }): JSX.Element {
  const polled = usePolled("", 3000, () => select<Table>(place.database, question));
  const [wanted, setWanted] = useState("");
  const whole = polled.value?.find((each) => each.object_id === null);
  const tables = useMemo(() => polled.value?.filter((each) => each !== whole), [polled.value]);
  const found = useMemo(
    () => tables?.filter((each) => each.table_name.toLowerCase().includes(wanted.trim().toLowerCase())),
    [tables, wanted],
  );
  const shown = place.table ? tables?.find((each) => each.table_name === place.table) : tables?.[0];
  const aside = (
    <span class="actions">
      {tables && found && `${wanted ? `${count(found.length)} of ` : ""}${counted(tables.length, "table")}`}
      <Search label="Search the tables" text={wanted} onChange={setWanted} />
    </span>
  );
  return (
    <>
      <Panel title="Tables" aside={aside}>
        <Grid<Table>
          label="Tables"
          polled={{ ...polled, value: found }}
          empty={
            wanted
              ? "No table's name has that."
              : "This database has no tables yet. Drop a file on this page to make one from it."
          }
          order={{ column: 4, isDescending: true }}
          keyOf={(each) => `${each.object_id}`}
          isChosen={(each) => each === shown}
          columns={[
            {
              ...field("Table", (each) => each.table_name, "name"),
              show: (each) => (
                <a href={linkTo({ ...place, table: each.table_name })} title={each.table_name}>
                  {each.table_name}
                </a>
              ),
            },
            field("Distribution", (each) => each.distribution, "name"),
            figure("Rows", (each) => each.rows, count),
            figure("Size", (each) => each.bytes, size),
            figure("Wasted", (each) => each.wasted_bytes, size),
            { title: "Waste", value: (each) => each.wasted_percent, show: (each) => <Waste table={each} /> },
          ]}
        />
        {whole && whole.bytes > 0 && (
          <p class="quiet">
            The warehouse distributes {size(whole.bytes)}, and skew wastes {size(whole.wasted_bytes)} more.
          </p>
        )}
      </Panel>
      {shown && <TableDetails key={shown.object_id} place={place} table={shown} />}
      {tables && !shown && place.table && (
        <p class="problem">
          The database {place.database} has no table {place.table} that you may see.
        </p>
      )}
      <Advisor database={place.database} tables={tables ?? []} />
    </>
  );
}
