import type { JSX } from "preact";
import { bracketed, type Cell, records, run, select, soon, usePolled } from "./api";
import { Chart } from "./chart";
import { count, dateOf, roughly, size } from "./format";
import { field, figure, Grid } from "./grid";
import { ResultGrid } from "./output";
import { Figure, Panel, Pending } from "./parts";
import { linkTo, type Place } from "./place";
import { ScriptBox } from "./script_box";

export interface Table {
  object_id: number | null;
  table_name: string;
  schema_name: string;
  name: string;
  distribution: string;
  rows: number;
  bytes: number;
  wasted_bytes: number;
  wasted_percent: number;
  is_skewed: number;
  is_rising: number;
  full_at: string | null;
  full_at_if_even: string | null;
  cause: string | null;
}
type Props = { database: string; table: Table };
type Share = Record<"rows" | "segments" | "delta_rows" | "deleted_rows", number>;

const rowsShown = 20;
const pause = 5000;
const its = ({ object_id }: Table): string => `WHERE object_id = ${object_id}`;
export const isReplicated = (table: Table): boolean => table.distribution === "REPLICATE";

function Spread({ database, table }: Props): JSX.Element {
  const question = `SELECT * FROM sys.sixty_table_distributions ${its(table)} ORDER BY distribution_id;
    SELECT * FROM sys.sixty_skew_history ${its(table)} ORDER BY sampled_at`;
  const polled = usePolled("", pause, () => run("watch", database, question, soon()), table.distribution);
  if (!polled.value) return <Pending polled={polled} />;
  const [shares, samples] = [records<Share>(polled.value[0]), records<Table & { sampled_at: string }>(polled.value[1])];
  const total = (part: keyof Share): number => shares.reduce((sum, share) => sum + share[part], 0);
  const compressed = total("rows") - total("delta_rows");
  return (
    <>
      {table.cause && <p class="finding urgent">{table.cause}</p>}
      {table.full_at && (
        <p>
          At this rate its fullest distribution is full at {table.full_at} UTC
          {table.full_at_if_even && `, and without skew at ${table.full_at_if_even}`}.
        </p>
      )}
      {isReplicated(table) ? (
        <p>The table is replicated. Every compute node has a copy of all of its rows, so it cannot be skewed.</p>
      ) : (
        <div class="pair">
          <div>
            <h3>Rows in each distribution</h3>
            <Chart
              labels={{ title: "Distribution", texts: shares.map((_, i) => `${i + 1}`) }}
              series={[["Rows", shares.map(({ rows }) => rows)]]}
              show={count}
            />
          </div>
          <div>
            <h3>Waste over time</h3>
            <Chart
              times={[...samples.map((each) => dateOf(each.sampled_at).getTime() / 1000), Date.now() / 1000]}
              series={[["Waste", [...samples, table].map((each) => each.wasted_percent)]]}
              show={(percent) => `${percent}%`}
            />
          </div>
        </div>
      )}
      <div class="figures">
        <Figure name="Compressed row groups" value={count(total("segments"))} />
        <Figure name="Mean rows in each" value={count(Math.round(compressed / Math.max(total("segments"), 1)))} />
        <Figure name="Rows not yet compressed" value={count(total("delta_rows"))} />
        <Figure name="Deleted rows not yet purged" value={count(total("deleted_rows"))} />
      </div>
    </>
  );
}

function Columns({ database, table }: Props): JSX.Element {
  type Row = Record<"name" | "type_name" | "least" | "greatest", string | null> &
    Record<"column_id" | "is_nullable" | "bytes" | "nulls" | "distinct_values", number | null>;
  const polled = usePolled("", pause, () =>
    select<Row>(database, `SELECT * FROM sys.sixty_columns ${its(table)} ORDER BY column_id`),
  );
  return (
    <>
      <Grid<Row>
        label="Columns"
        polled={polled}
        empty=""
        columns={[
          field("Column", (each) => each.name, "name"),
          field("Type", (each) => `${each.type_name}${each.is_nullable ? "" : " NOT NULL"}`),
          figure("Size uncompressed", (each) => each.bytes, size),
          figure("NULLs", (each) => each.nulls, count),
          figure("Distinct values, about", (each) => each.distinct_values, roughly),
          field("Least", (each) => each.least),
          field("Greatest", (each) => each.greatest),
        ]}
      />
      <p class="quiet">
        {polled.value?.[0]?.bytes === null
          ? "The figures are shown to those who may read all of the table."
          : "Deleted rows count until they are purged."}
      </p>
    </>
  );
}

function Partitions({ database, table }: Props): JSX.Element {
  type Row = { partition_number: number; rows: number; boundary: Cell; is_right: number | null };
  const question = `SELECT partition_number, p.rows, v.value AS boundary, boundary_value_on_right AS is_right FROM sys.partitions p
    JOIN sys.indexes i ON i.object_id = p.object_id AND i.index_id = p.index_id
    LEFT JOIN sys.partition_schemes s ON s.data_space_id = i.data_space_id LEFT JOIN sys.partition_functions f ON f.function_id = s.function_id
    LEFT JOIN sys.partition_range_values v ON v.function_id = f.function_id AND boundary_id = partition_number
    WHERE p.object_id = ${table.object_id} ORDER BY partition_number`;
  const polled = usePolled("", pause, () => select<Row>(database, question));
  if (polled.value?.[0]?.is_right === null) return <p>The table is not partitioned.</p>;
  const range = ({ partition_number, boundary, is_right }: Row): string => {
    const before = polled.value?.[partition_number - 2]?.boundary ?? null;
    const ends = [
      before !== null && `${is_right ? "from" : "above"} ${before}`,
      boundary !== null && `${is_right ? "below" : "up to"} ${boundary}`,
    ];
    return ends.filter(Boolean).join(", ") || "all";
  };
  return (
    <Grid<Row>
      label="Partitions"
      polled={polled}
      empty=""
      columns={[
        figure("Partition", (each) => each.partition_number, count),
        { title: "Values", show: range },
        figure("Rows", (each) => each.rows, count),
      ]}
    />
  );
}

function Definition({ database, table }: Props): JSX.Element {
  const polled = usePolled("", pause, () =>
    select<{ definition: string | null }>(database, `SELECT definition FROM sys.sixty_table_definitions ${its(table)}`),
  );
  const text = polled.value?.[0]?.definition;
  if (text === null) return <p>The definition is shown to those who have VIEW DEFINITION on the table.</p>;
  return text ? <ScriptBox text={text} database={database} /> : <Pending polled={polled} />;
}

/** It is a query like any other, and goes into the history, so it is asked only once. */
function Rows({ database, table }: Props): JSX.Element {
  const question = `SELECT TOP ${rowsShown} * FROM ${bracketed(table.schema_name)}.${bracketed(table.name)}`;
  const polled = usePolled("", 2 ** 30, () => run("sql", database, question));
  const result = polled.value?.[0];
  if (!result) return <Pending polled={polled} />;
  return (
    <>
      <ResultGrid result={result} />
      <ScriptBox text={question} database={database} />
    </>
  );
}

const parts = { Spread, Columns, Partitions, Definition, Rows };

export function TableDetails({ place, table }: { place: Place; table: Table }): JSX.Element {
  const [chosen, Part] = Object.entries(parts).find(([name]) => name.toLowerCase() === place.part) ?? [
    "Spread",
    Spread,
  ];
  return (
    <Panel title={table.table_name} aside={table.distribution}>
      <div class="tabs">
        {Object.keys(parts).map((name) => (
          <a
            key={name}
            class="tab"
            href={linkTo({ ...place, table: table.table_name, part: name.toLowerCase() })}
            aria-current={name === chosen ? "page" : undefined}
          >
            {name}
          </a>
        ))}
      </div>
      <Part database={place.database} table={table} />
    </Panel>
  );
}
