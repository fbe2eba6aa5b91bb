import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Polled, select, usePolled } from "./api";
import { Chart } from "./chart";
import { count, dateOf, size } from "./format";
import { Figure, Listing, Panel, Pending } from "./parts";

interface Skew {
  object_id: number | null;
  table_name: string;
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
type Share = Record<"rows" | "segments" | "delta_rows" | "deleted_rows", number>;
type Advice = Record<"table" | "current" | "distribution" | "reason" | "script", string> &
  Record<"wasted_percent" | "bytes_saved", number>;

function Details({ database, table }: { database: string; table: Skew }): JSX.Element {
  const its = `WHERE object_id = ${table.object_id}`;
  const polled = usePolled(its, 5000, () =>
    Promise.all([
      select<Share>(database, `SELECT * FROM sys.sixty_table_distributions ${its} ORDER BY distribution_id`),
      select<Skew & { sampled_at: string }>(
        database,
        `SELECT * FROM sys.sixty_skew_history ${its} ORDER BY sampled_at`,
      ),
    ]),
  );
  if (!polled.value) return <Pending polled={polled} />;
  const [shares, samples] = polled.value;
  const total = (part: keyof Share): number => shares.reduce((sum, share) => sum + share[part], 0);
  const compressed = total("rows") - total("delta_rows");
  return (
    <Panel title={table.table_name} aside={table.distribution}>
      {table.cause && <p class="problem">{table.cause}</p>}
      {table.full_at && (
        <p>
          At this rate its fullest distribution is full at {table.full_at} UTC
          {table.full_at_if_even && `, and without skew at ${table.full_at_if_even}`}.
        </p>
      )}
      <div class="pair">
        <div>
          <h3>Rows in each distribution</h3>
          <Chart series={{ Rows: shares.map(({ rows }) => rows) }} show={count} />
        </div>
        <div>
          <h3>Waste over time</h3>
          <Chart
            times={[...samples.map((each) => dateOf(each.sampled_at).getTime() / 1000), Date.now() / 1000]}
            series={{ Waste: [...samples, table].map((each) => each.wasted_percent) }}
            show={(percent) => `${percent}%`}
          />
        </div>
      </div>
      <div class="figures">
        <Figure name="Compressed row groups" value={count(total("segments"))} />
        <Figure name="Mean rows in each" value={count(Math.round(compressed / Math.max(total("segments"), 1)))} />
        <Figure name="Rows not yet compressed" value={count(total("delta_rows"))} />
        <Figure name="Deleted rows not yet purged" value={count(total("deleted_rows"))} />
      </div>
    </Panel>
  );
}

function Advisor({ database }: { database: string }): JSX.Element {
  const [advice, setAdvice] = useState<Polled<Advice[]>>();
  const ask = (): void => {
    setAdvice({});
    select<Advice>(database, "EXEC sp_sixty_advise").then(
      (value) => setAdvice({ value }),
      (problem: Error) => setAdvice({ problem: problem.message }),
    );
  };
  return (
    <Panel
      title="Advice"
      aside={
        <button type="button" class="primary" onClick={ask}>
          Advise
        </button>
      }
    >
      {!advice && (
        <p class="quiet">
          The advisor plans the recorded queries again under other distributions, and counts the rows of each key that
          it tries.
        </p>
      )}
      {advice && !advice.value && <Pending polled={advice} />}
      {advice?.value?.length === 0 && (
        <p class="quiet">No table is skewed, and no change would save the recorded queries a move.</p>
      )}
      {advice?.value?.map((each) => (
        <article key={each.table} class="advice">
          <h3>
            {each.table}: {each.distribution} <span class="quiet">in place of {each.current}</span>
          </h3>
          <p>
            {each.reason} It would waste {each.wasted_percent}% of its room.
            {each.bytes_saved > 0 && ` The recorded queries would have moved ${size(each.bytes_saved)} less.`}
          </p>
          <pre>{each.script}</pre>
        </article>
      ))}
    </Panel>
  );
}

function Waste({ table }: { table: Skew }): JSX.Element {
  return (
    <>
      <span class="bar">
        <span class={table.is_skewed ? "bad" : ""} style={{ width: `${table.wasted_percent}%` }} />
      </span>
      {table.wasted_percent.toFixed(1)}% {table.is_skewed > 0 && <span class="tag Failed">skewed</span>}{" "}
      {table.is_rising > 0 && <span class="tag Suspended">rising</span>}
    </>
  );
}

export function Tables({ database, chosen }: { database: string; chosen?: string }): JSX.Element {
  const polled = usePolled(database, 5000, () =>
    select<Skew>(database, "SELECT * FROM sys.sixty_skew ORDER BY is_skewed DESC, bytes DESC"),
  );
  const whole = polled.value?.find((each) => each.object_id === null);
  const tables = polled.value?.filter((each) => each !== whole);
  const shown = tables?.find((each) => `${each.object_id}` === chosen) ?? tables?.[0];
  return (
    <>
      <Panel
        title="Tables"
        aside={
          whole && `The warehouse distributes ${size(whole.bytes)}, and skew wastes ${size(whole.wasted_bytes)} more`
        }
      >
        <Listing<Skew>
          polled={{ ...polled, value: tables }}
          empty="This database has no tables yet. `sixty load FILE --table NAME --create` makes one from a file."
          isChosen={(each) => each === shown}
          columns={[
            ["Table", (each) => <a href={`#tables/${each.object_id}`}>{each.table_name}</a>],
            ["Distribution", (each) => each.distribution],
            ["Rows", (each) => count(each.rows), "number"],
            ["Size", (each) => size(each.bytes), "number"],
            ["Waste", (each) => <Waste table={each} />],
          ]}
        />
      </Panel>
      {shown && <Details database={database} table={shown} />}
      <Advisor key={database} database={database} />
    </>
  );
}
