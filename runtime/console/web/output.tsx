import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { type Answer, type Cell, call, type Output, pathOf, type Result } from "./api";
import { Chart, mostSeries } from "./chart";
import { count, counted, isNumeric } from "./format";
import { type Column, Grid } from "./grid";
import { Button, Copy, Dialog } from "./parts";

const longestShown = 50;
const mostCharted = 200;

export function ResultGrid({ result }: { result: Result }): JSX.Element {
  const [opened, open] = useState<{ name: string; text: string }>();
  const shown = (cell: Cell, name: string): ComponentChildren => {
    if (cell === null) return <i class="quiet">NULL</i>;
    if (typeof cell !== "string" || (cell.length <= longestShown && !cell.includes("\n"))) return cell;
    return (
      <button type="button" class="link" title="Open this value" onClick={() => open({ name, text: cell })}>
        {[...cell.slice(0, 2 * longestShown)].slice(0, longestShown).join("")}…
      </button>
    );
  };
  const columns = result.columns.map(({ name, type }, i): Column<Cell[]> => {
    const title = name || "(no name)";
    return {
      title,
      value: (row) => row[i] ?? null,
      show: (row) => shown(row[i] ?? null, title),
      style: isNumeric(type) ? "number" : undefined,
    };
  });
  return (
    <>
      <Grid label="Result" polled={{ value: result.rows }} columns={columns} empty="" />
      {opened && (
        <Dialog title={opened.name} onClose={() => open(undefined)}>
          <p class="actions">
            <Copy text={opened.text} />
            <Button onClick={() => open(undefined)}>Close</Button>
          </p>
          <pre class="tall">{opened.text}</pre>
        </Dialog>
      )}
    </>
  );
}

/** The first column labels the bars, and the numbers after it are their heights. */
const chartedIn = ({ columns }: Result): number[] =>
  columns
    .flatMap(({ type }, i) => (isNumeric(type) && (i > 0 || columns.length === 1) ? [i] : []))
    .slice(0, mostSeries);

function ResultChart({ result }: { result: Result }): JSX.Element {
  const rows = result.rows.slice(0, mostCharted);
  const [first, second] = result.columns;
  return (
    <>
      <Chart
        labels={{
          title: (second && first?.name) || "Row",
          texts: rows.map((row, at) => `${second ? (row[0] ?? "NULL") : at + 1}`),
        }}
        series={chartedIn(result).map((i) => [
          result.columns[i]?.name || "(no name)",
          rows.map((row) => (row[i] === null ? null : Number(row[i]))),
        ])}
        show={(number) =>
          number.toLocaleString("en-US", { notation: Math.abs(number) >= 1e6 ? "compact" : "standard" })
        }
      />
      {result.row_count > rows.length && <p class="quiet">The chart has the first {count(rows.length)} rows.</p>}
    </>
  );
}

function ResultBlock({
  result,
  place,
  downloadKey,
}: {
  result: Result;
  place: number;
  downloadKey: string;
}): JSX.Element {
  const [isCharted, setCharted] = useState(false);
  const [problem, setProblem] = useState("");
  // The browser itself fetches it, straight to the disk. It could not say why that failed, so the page asks first.
  const download = (format: string) => (): void => {
    const href = pathOf("/download", { key: downloadKey, result: `${place}`, format });
    setProblem("");
    call(`${href}&check=1`).then(
      () => Object.assign(document.createElement("a"), { href, download: "" }).click(),
      ({ message }: Error) => setProblem(message),
    );
  };
  return (
    <div class="result">
      {isCharted ? <ResultChart result={result} /> : <ResultGrid result={result} />}
      <p class="actions start">
        <span class="quiet">
          {result.rows.length < result.row_count && `The first ${count(result.rows.length)} of `}
          {counted(result.row_count, "row")}
        </span>
        {result.is_kept ? (
          <>
            <Button onClick={download("csv")}>Download CSV</Button>
            <Button onClick={download("parquet")}>Download Parquet</Button>
          </>
        ) : (
          <span class="quiet">It cannot be downloaded, since it was cut short or the server had no room for it.</span>
        )}
        {chartedIn(result).length > 0 && result.rows.length > 1 && (
          <Button isPressed={isCharted} onClick={() => setCharted(!isCharted)}>
            Chart
          </Button>
        )}
      </p>
      {problem && (
        <p role="alert" class="problem">
          {problem}
        </p>
      )}
    </div>
  );
}

function lineOf(output: Output): string | undefined {
  if ("message" in output) return output.message;
  if (!("changed" in output)) return undefined;
  return `Line ${output.line} changed ${counted(output.changed, "row")}${output.times > 1 ? ` in ${count(output.times)} statements` : ""}.`;
}

/** Everything in the order in which it came. */
export function Transcript({
  answer,
  isOfPlans,
  hidesCancel,
}: {
  answer: Answer;
  isOfPlans?: boolean;
  hidesCancel?: boolean;
}): JSX.Element {
  const blocks: (JSX.Element | string[])[] = [];
  for (const [at, output] of answer.output.entries()) {
    const [line, last] = [lineOf(output), blocks.at(-1)];
    const result = "result" in output && answer.results[output.result];
    if (line !== undefined && Array.isArray(last)) last.push(line);
    else if (line !== undefined) blocks.push([line]);
    else if (result && isOfPlans)
      blocks.push(
        <pre key={at} class="tree tall">
          {result.rows.join("\n")}
        </pre>,
      );
    else if (result)
      blocks.push(<ResultBlock key={at} result={result} place={output.result} downloadKey={answer.download_key} />);
    else if (
      "error" in output &&
      !(hidesCancel && answer.outcome.how === "cancelled" && output.error === answer.outcome.error)
    ) {
      blocks.push(
        <pre key={at} class="problem">
          {output.error}
        </pre>,
      );
    }
  }
  return (
    <section aria-label="Output">
      {blocks.map((each, at) => (Array.isArray(each) ? <pre key={`lines ${at}`}>{each.join("\n")}</pre> : each))}
      {answer.is_cut && (
        <p class="problem">
          The rest of the output is too large for this page. <code>sixty sql</code> has no limit.
        </p>
      )}
    </section>
  );
}
