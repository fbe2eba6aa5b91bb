import type { JSX } from "preact";
import type { Outcome, Statement } from "./api";
import { count, duration } from "./format";
import type { Run } from "./runner";

const shown = ({ line, text }: Statement): string => `line ${line}: ${text.replace(/\s+/g, " ")}`;

function headline(run: Run, { how, ended_at, batch_line }: Outcome): string {
  if (how === "finished") {
    if (batch_line === 0) return "There was nothing to run.";
    if (run.isOfPlans) return "These are the estimated plans. Nothing was run.";
    if (run.isStopping) return "The run finished before Stop reached it, so nothing was cancelled.";
    return run.elapsed === undefined ? "The run finished." : `The run finished in ${duration(run.elapsed)}.`;
  }
  if (how === "in_doubt") return `It is not known what the batch that starts at line ${batch_line} committed.`;
  if (ended_at) return `The run ${how === "failed" ? "ended" : "was cancelled"} at ${shown(ended_at)}`;
  if (how === "failed")
    return batch_line ? `The batch that starts at line ${batch_line} had an error.` : "Nothing ran.";
  return batch_line ? "The run was cancelled between two batches." : "The run was cancelled before it began.";
}

function Commits({ outcome: { committed, earlier_committed, how } }: { outcome: Outcome }): JSX.Element | null {
  if (committed.length === 0) return how === "cancelled" || how === "failed" ? <p>Nothing was committed.</p> : null;
  const lines = committed.map(
    (each) => `Committed${each.commits > 1 ? ` ${count(each.commits)} times` : ""} at ${shown(each)}`,
  );
  if (earlier_committed > 0) lines.unshift(`${count(earlier_committed)} statements committed before these.`);
  return <pre class="commits">{lines.join("\n")}</pre>;
}

function Ending({ run, outcome }: { run: Run; outcome: Outcome }): JSX.Element {
  const isOwnCancel = outcome.how === "cancelled" && run.isStopping;
  const isInOutput = run.answer?.output.some((each) => "error" in each && each.error === outcome.error);
  return (
    <>
      <p class={outcome.how === "finished" ? "" : "problem"}>{headline(run, outcome)}</p>
      {outcome.error && !isOwnCancel && !isInOutput && <pre class="problem">{outcome.error}</pre>}
      {outcome.skipped_batches && outcome.batch_line > 0 && <p>The batches after that did not run.</p>}
      {outcome.rolled_back && (
        <p class="warning">
          The transaction could not commit, so it was rolled back and none of its changes were kept.
        </p>
      )}
      {outcome.batch_line > 0 && !run.isOfPlans && <Commits outcome={outcome} />}
      {outcome.database && outcome.database !== run.database && (
        <p>
          USE changed the database from {run.database} to {outcome.database}.
        </p>
      )}
    </>
  );
}

function Progress({ run }: { run: Run }): JSX.Element {
  if (run.outcome) return <Ending run={run} outcome={run.outcome} />;
  if (run.wasRefused) return <p class="problem">Nothing ran.</p>;
  if (run.hasEnded) {
    return (
      <p class="problem">
        It is not known whether the run committed anything. Look at the history and the data before you run it again.
      </p>
    );
  }
  if (run.problem) return <p class="warning">It is not yet known what the run committed. Asking the warehouse…</p>;
  return <p class="quiet">{run.isStopping ? "Stopping…" : "Running…"}</p>;
}

/** What the warehouse has said of the run, and no more. */
export function Report({ run }: { run: Run }): JSX.Element {
  return (
    <div role="status" aria-busy={!run.hasEnded}>
      {run.problem && (
        <p class="problem">
          {run.problem} {run.outcome && run.outcome.batch_line > 0 && "Its results cannot be shown."}
        </p>
      )}
      <Progress run={run} />
    </div>
  );
}
