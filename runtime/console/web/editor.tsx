import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Answer, type Cell, type Result, run } from "./api";
import { asCsv, count, duration, isNumeric } from "./format";
import { type Column, Listing, Panel } from "./parts";

const rowsDrawn = 1000;

function download(result: Result): void {
  const href = URL.createObjectURL(new Blob([asCsv(result)], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "result.csv" }).click();
  URL.revokeObjectURL(href);
}

function Grid({ result }: { result: Result }): JSX.Element {
  const columns = result.columns.map(
    ({ name, type }, i): Column<Cell[]> => [
      name,
      (row) => row[i] ?? <i class="quiet">NULL</i>,
      isNumeric(type) ? "number" : undefined,
    ],
  );
  const rows = result.rows.slice(0, rowsDrawn);
  return (
    <div class="result">
      <Listing polled={{ value: rows }} columns={columns} empty="No rows." />
      <p class="quiet">
        {rows.length < result.row_count && `The first ${count(rows.length)} of `}
        {count(result.row_count)} {result.row_count === 1 ? "row" : "rows"}{" "}
        <button type="button" onClick={() => download(result)}>
          {result.rows.length < result.row_count ? `Download the first ${count(result.rows.length)}` : "Download CSV"}
        </button>
      </p>
    </div>
  );
}

export function Editor({ database }: { database: string }): JSX.Element {
  const [text, setText] = useState(sessionStorage.getItem("batch") ?? "");
  const [running, setRunning] = useState<AbortController>();
  const [answer, setAnswer] = useState<Partial<Answer> & { elapsed?: number }>({});
  const start = async (): Promise<void> => {
    if (running) return;
    const [controller, started] = [new AbortController(), Date.now()];
    setRunning(controller);
    const got = await run("sql", database, text, controller.signal).catch((problem: Error) => ({
      error: controller.signal.aborted ? "Cancelled." : problem.message,
    }));
    setAnswer({ ...got, elapsed: Date.now() - started });
    setRunning(undefined);
  };
  const edit = (typed: string): void => {
    sessionStorage.setItem("batch", typed);
    setText(typed);
  };
  const action = (
    <button type="button" class="primary" onClick={() => (running ? running.abort() : start())}>
      {running ? "Stop" : "Run"}
    </button>
  );
  return (
    <Panel
      title="Editor"
      aside={
        <>
          {duration(answer.elapsed ?? null)} {action}
        </>
      }
    >
      <textarea
        aria-label="T-SQL"
        placeholder="One batch of T-SQL. Ctrl+Enter runs it."
        spellcheck={false}
        value={text}
        onInput={(event) => edit(event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && start()}
      />
      {answer.results?.map((result, i) => (
        <Grid key={i} result={result} />
      ))}
      {!!answer.messages?.length && <pre>{answer.messages.join("\n")}</pre>}
      {answer.is_cut && (
        <p class="problem">The rest of the output is too large for this page. `sixty sql` has no limit.</p>
      )}
      {answer.error && <pre class="problem">{answer.error}</pre>}
    </Panel>
  );
}
