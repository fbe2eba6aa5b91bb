import type { EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { completeFrom, markErrors, openEditor, scriptIn } from "./code";
import { draft } from "./login";
import { Transcript } from "./output";
import { Button, Panel } from "./parts";
import { Report } from "./report";
import type { Runner } from "./runner";
import { SchemaTree, useSchema } from "./schema";
import { hasLostTransaction } from "./session";
import "./editor.css";

function SessionNotice({
  runner,
  database,
  isRunning,
}: {
  runner: Runner;
  database: string;
  isRunning: boolean;
}): JSX.Element | null {
  const { transaction, lost, acknowledge } = runner.session;
  const end = (text: string) => (): void => runner.start(database, { text, line: 1 });
  if (lost === "idle")
    return (
      <p class="finding">
        The editor's session has ended, with its temporary tables and settings. The next run starts a new one.
      </p>
    );
  if (lost) {
    return (
      <p role="alert" class="finding urgent">
        <b>
          {lost === "in doubt"
            ? "The editor's session has ended, and its transaction may have committed. Look at the data before you go on."
            : "The editor's session has ended, so its open transaction was rolled back."}
        </b>{" "}
        <Button onClick={acknowledge}>Start a new session</Button>
      </p>
    );
  }
  if (transaction === 0) return null;
  return (
    <p class="finding pending">
      <b>A transaction is open.</b>{" "}
      {transaction > 0
        ? "No one else sees its changes, and it keeps its locks."
        : "An error has doomed it, so it can only be rolled back."}{" "}
      <Button disabled={isRunning || transaction < 0} onClick={end("WHILE @@TRANCOUNT > 0 COMMIT")}>
        Commit
      </Button>{" "}
      <Button disabled={isRunning} onClick={end("ROLLBACK")}>
        Roll back
      </Button>
    </p>
  );
}

export function Editor({ database, runner }: { database: string; runner: Runner }): JSX.Element {
  const { run, session } = runner;
  const isRunning = run !== undefined && !run.hasEnded;
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView | null>(null);
  const [hasSelection, setHasSelection] = useState(false);
  const start = useRef((_wantsOnlyPlans: boolean): void => {});
  start.current = (wantsOnlyPlans) =>
    view.current && runner.start(database, { ...scriptIn(view.current), wantsOnlyPlans, whole: draft.text });
  useLayoutEffect(() => {
    view.current = openEditor(holder.current as HTMLDivElement, {
      onRun: () => start.current(false),
      onSelect: setHasSelection,
    });
    return () => view.current?.destroy();
  }, []);

  const schema = useSchema(database, run?.hasEnded && run.outcome?.committed.length ? run.id : "");
  useEffect(() => {
    if (view.current) completeFrom(view.current, schema.value ?? []);
  }, [schema.value]);
  useLayoutEffect(() => {
    const errors =
      run?.answer?.outcome.how === "cancelled"
        ? []
        : run?.answer?.output.flatMap((each) => ("error" in each ? [each.error] : []));
    if (view.current) markErrors(view.current, (run?.text === draft.text && errors) || []);
  }, [run?.answer]);
  const insert = (text: string): void => {
    view.current?.dispatch(view.current.state.replaceSelection(text));
    view.current?.focus();
  };

  const isBlocked = isRunning || hasLostTransaction(session);
  // Stop has a button of its own, so that a press which comes just too late does not start another run.
  const actions = (
    <span class="actions">
      <span>
        in <b>{isRunning ? run.database : database}</b>
      </span>
      <button
        type="button"
        class="primary"
        disabled={isBlocked}
        // The selection can be seen only while the editor keeps the focus.
        onMouseDown={(event) => event.preventDefault()}
        onClick={(event) => event.detail < 2 && start.current(false)}
        onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
      >
        {hasSelection ? "Run selection" : "Run"}
      </button>
      <Button disabled={isBlocked} onClick={() => start.current(true)}>
        Estimated plan
      </Button>
      <Button disabled={!isRunning} onClick={runner.stop}>
        Stop
      </Button>
    </span>
  );
  return (
    <Panel title="Editor" aside={actions}>
      <SessionNotice runner={runner} database={database} isRunning={isRunning} />
      <div class="desk">
        <div class="code-area" ref={holder} />
        <SchemaTree polled={schema} insert={insert} />
      </div>
      {run?.answer && (
        <Transcript key={run.id} answer={run.answer} isOfPlans={run.isOfPlans} hidesCancel={run.isStopping} />
      )}
      {run && <Report run={run} />}
    </Panel>
  );
}
