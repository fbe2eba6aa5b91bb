import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Polled, records, run, select, usePolled } from "./api";
import { duration, size } from "./format";
import { Button, Panel, Pending } from "./parts";
import { ScriptBox } from "./script_box";
import type { Table } from "./table_details";

interface Advice extends Record<"table" | "current" | "distribution" | "reason" | "script", string> {
  wasted_percent: number;
  bytes_saved: number;
  /** Null unless it is for a materialized view. */
  seconds_saved: number | null;
}

/** By database, so that it is still there after a visit to the editor. */
const given = new Map<string, Advice[]>();

function Proposal({ advice, database }: { advice: Advice; database: string }): JSX.Element {
  const { table, current, distribution, reason, wasted_percent, bytes_saved, seconds_saved } = advice;
  return (
    <article class="advice">
      <h3>
        {table}:{" "}
        {seconds_saved === null ? (
          <>
            {distribution} <span class="quiet">in place of {current}</span>
          </>
        ) : (
          "a new materialized view"
        )}
      </h3>
      <p>
        {reason}{" "}
        {seconds_saved === null
          ? `It would waste ${wasted_percent}% of its room.`
          : `They would have taken ${duration(1000 * seconds_saved)} less.`}
        {bytes_saved > 0 && ` The recorded queries would have moved ${size(bytes_saved)} less.`}
      </p>
      <ScriptBox text={advice.script} database={database} />
    </article>
  );
}

export function Advisor({ database, tables }: { database: string; tables: Table[] }): JSX.Element {
  const [advice, setAdvice] = useState<Polled<Advice[]> | undefined>(
    given.has(database) ? { value: given.get(database) } : undefined,
  );
  const views = usePolled("", 3000, async () =>
    given.has(database)
      ? select<{ name: string }>(database, "SELECT SCHEMA_NAME(schema_id) + '.' + name AS name FROM sys.views")
      : [],
  );
  const ask = (): void => {
    setAdvice({});
    run("watch", database, "EXEC sp_sixty_advise").then(
      (results) => setAdvice({ value: given.set(database, records<Advice>(results.at(-1))).get(database) }),
      (problem: Error) => setAdvice({ problem: problem.message }),
    );
  };
  const isOpen = ({ table, current, seconds_saved }: Advice): boolean =>
    seconds_saved === null
      ? tables.some((each) => each.table_name === table && each.distribution === current)
      : !views.value?.some(({ name }) => name === table);
  const open = advice?.value?.filter(isOpen);
  return (
    <Panel
      title="Advice"
      aside={
        <Button isPrimary onClick={ask}>
          Advise
        </Button>
      }
    >
      {!advice && (
        <p class="quiet">
          The advisor plans the recorded queries again under other distributions, and looks for materialized views that
          would answer them.
        </p>
      )}
      {advice && !advice.value && <Pending polled={advice} />}
      {open?.length === 0 && tables.length > 0 && (
        <p class="quiet">
          {advice?.value?.length
            ? "All of the advice has been applied."
            : "No table is skewed, and no change would save the recorded queries much."}
        </p>
      )}
      {open?.map((each) => (
        <Proposal key={each.table} advice={each} database={database} />
      ))}
    </Panel>
  );
}
