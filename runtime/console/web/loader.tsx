import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { counted, progress, size } from "./format";
import { Bar, Button, Dialog } from "./parts";
import { linkTo } from "./place";
import { spelt } from "./schema";
import { type Flags, type Loaded, Upload } from "./upload";

/** Each with its choices, unless it takes any text. */
const readingFlags: [flag: string, label: string, choices?: string[]][] = [
  ["delimiter", "Delimiter", [",", ";", "tab", "|"]],
  ["skip", "Lines to skip"],
  ["skip-last", "Last lines to skip"],
  ["date-order", "Order of dates", ["mdy", "dmy", "ymd"]],
  ["decimal", "Decimal mark", [".", ","]],
  ["encoding", "Encoding"],
  ["null", "Text for NULL"],
];
const rejectBytesShown = "8000";

type Work = {
  doing: "Sending" | "Finding the types" | "Loading" | "Stopping";
  part?: number;
  rows?: number;
  since: number;
};

function ReadingFields({
  flags,
  onChange,
  isOpen,
}: {
  flags: Flags;
  onChange: (flags: Flags) => void;
  isOpen: boolean;
}): JSX.Element {
  return (
    <details open={isOpen || undefined}>
      <summary>How to read the file</summary>
      <div class="fields">
        {readingFlags.map(([flag, label, choices]) => {
          const shared = {
            value: flags[flag] ?? "",
            onChange: ({ currentTarget }: { currentTarget: { value: string } }) =>
              onChange({ ...flags, [flag]: currentTarget.value }),
          };
          return (
            <label key={flag} for={flag}>
              <span>
                {label} <code class="quiet">--{flag}</code>
              </span>
              {choices ? (
                <select id={flag} {...shared}>
                  <option value="">As the file shows</option>
                  {choices.map((each) => (
                    <option key={each}>{each}</option>
                  ))}
                </select>
              ) : (
                <input id={flag} {...shared} />
              )}
            </label>
          );
        })}
      </div>
    </details>
  );
}

function Summary(props: { loaded: Loaded; upload: Upload; database: string; onClose: () => void }): JSX.Element {
  const { table, rows, empty_rows, rejects, first_reject, messages } = props.loaded;
  const [rejected, setRejected] = useState("");
  const explain = ({ message }: Error): void => setRejected(message);
  useEffect(() => {
    if (rejects > 0)
      props.upload
        .rejects(rejectBytesShown)
        .then(async (start) => setRejected((await start.text()).replace(/(?<=\n)[^\n]+$/, "…")))
        .catch(explain);
  }, []);
  const download = async (): Promise<void> => {
    const href = URL.createObjectURL(await props.upload.rejects());
    Object.assign(document.createElement("a"), { href, download: "rejects.csv" }).click();
    URL.revokeObjectURL(href);
  };
  return (
    <div role="status">
      <p>
        Loaded {counted(rows, "row")} into{" "}
        <a href={linkTo({ tab: "tables", database: props.database, table, part: "rows" })} onClick={props.onClose}>
          {table}
        </a>
        , and rejected {rejects}.{empty_rows > 0 && ` Passed over ${counted(empty_rows, "empty row")}.`}
      </p>
      {messages.map((each) => (
        <p key={each} class="quiet">
          {each}
        </p>
      ))}
      {rejects > 0 && (
        <>
          <p class="problem">The first: {first_reject}</p>
          <pre>{rejected}</pre>
          <p>
            <Button onClick={() => download().catch(explain)}>Download the rejected rows</Button> They can be mended and
            loaded.
          </p>
        </>
      )}
    </div>
  );
}

function Load({ file, database, onClose }: { file: File; database: string; onClose: () => void }): JSX.Element {
  const upload = useMemo(() => new Upload(file), []);
  const [work, setWork] = useState<Work | undefined>({ doing: "Sending", part: 0, since: Date.now() });
  const [problem, setProblem] = useState("");
  const [isSent, setSent] = useState(false);
  const [flags, setFlags] = useState<Flags>({});
  const [target, setTarget] = useState({
    table: spelt(file.name.replace(/(?<=.)\..*/, "")),
    isNew: true,
    rejects: "0",
  });
  const [definition, setDefinition] = useState("");
  const [loaded, setLoaded] = useState<Loaded>();

  const perform = (
    doing: Work["doing"],
    task: (report: (part: number, rows?: number) => void) => Promise<unknown>,
  ): void => {
    setProblem("");
    setWork({ doing, since: Date.now() });
    task((part, rows) => setWork((old) => old && { ...old, part, rows }))
      .catch(({ message }: Error) => setProblem(message))
      .finally(() => setWork(undefined));
  };
  const findTypes = async (given: Flags): Promise<void> => {
    setDefinition("");
    setWork({ doing: "Finding the types", since: Date.now() });
    setDefinition(await upload.types(given));
  };
  useEffect(() => {
    perform("Sending", (report) =>
      upload
        .send(report)
        .then(() => setSent(true))
        .then(() => findTypes({})),
    );
    const end = (): void => upload.end();
    addEventListener("pagehide", end);
    return () => {
      removeEventListener("pagehide", end);
      end();
    };
  }, []);
  const changeFlags = (given: Flags): void => {
    setFlags(given);
    perform("Finding the types", () => findTypes(given));
  };
  const load = (): void =>
    perform("Loading", (report) =>
      upload
        .load(
          { ...flags, database, table: target.table, "max-rejects": target.rejects },
          target.isNew ? definition : "",
          report,
        )
        .then(setLoaded),
    );
  const stop = (): void => {
    setWork((old) => old && { ...old, doing: "Stopping" });
    upload.stop();
  };

  const isLoading = work?.doing === "Loading" || work?.doing === "Stopping";
  return (
    <Dialog title={`Load ${file.name} (${size(file.size)}) into ${database}`} onClose={onClose} staysOpen={isLoading}>
      {loaded && <Summary loaded={loaded} upload={upload} database={database} onClose={onClose} />}
      {!loaded && isSent && (
        <fieldset disabled={work !== undefined}>
          <div class="fields">
            <label>
              Table{" "}
              <input
                value={target.table}
                onInput={({ currentTarget }) => setTarget({ ...target, table: currentTarget.value })}
              />
            </label>
            <label>
              The table is
              <select
                onChange={({ currentTarget }) => setTarget({ ...target, isNew: currentTarget.selectedIndex === 0 })}
              >
                <option>new</option>
                <option>there already</option>
              </select>
            </label>
            <label>
              <span>
                Bad rows to tolerate <code class="quiet">--max-rejects</code>
              </span>
              <input
                type="number"
                min="0"
                value={target.rejects}
                onInput={({ currentTarget }) => setTarget({ ...target, rejects: currentTarget.value })}
              />
            </label>
          </div>
          {target.isNew && definition && (
            <label>
              Its columns, as the file shows them. You can change them.
              <textarea
                spellcheck={false}
                value={definition}
                onChange={({ currentTarget }) => setDefinition(currentTarget.value)}
              />
            </label>
          )}
          <ReadingFields
            flags={flags}
            onChange={changeFlags}
            isOpen={problem !== "" || Object.keys(flags).length > 0}
          />
        </fieldset>
      )}
      {problem && (
        <pre role="alert" class="problem">
          {problem}
        </pre>
      )}
      {work && (
        <p aria-live="polite">
          {work.part !== undefined && <Bar part={work.part} />}
          {work.doing}… {work.part !== undefined && progress(work.part, Date.now() - work.since)}
          {work.rows !== undefined && `, ${counted(work.rows, "row")}`}
        </p>
      )}
      <p class="actions">
        {isLoading ? <Button onClick={stop}>Stop</Button> : <Button onClick={onClose}>Close</Button>}
        {!loaded && (
          <Button isPrimary disabled={work !== undefined || !isSent || (target.isNew && !definition)} onClick={load}>
            Load
          </Button>
        )}
      </p>
    </Dialog>
  );
}

/** Takes a file that is chosen, or dropped anywhere on the page. */
export function FileLoader({ database }: { database: string }): JSX.Element {
  const [chosen, setChosen] = useState<File[]>([]);
  const input = useRef<HTMLInputElement>(null);
  const take = (files?: FileList | null): void => {
    const added = [...(files ?? [])];
    setChosen((old) => [...old, ...added]);
  };
  useEffect(() => {
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") take(event.dataTransfer.files);
    };
    for (const type of ["dragover", "drop"] as const) addEventListener(type, onDrag);
    return () => {
      for (const type of ["dragover", "drop"] as const) removeEventListener(type, onDrag);
    };
  }, []);
  const [file] = chosen;
  return (
    <>
      <Button onClick={() => input.current?.click()}>Load a file</Button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          take(currentTarget.files);
          currentTarget.value = "";
        }}
      />
      {file && database && (
        <Load
          key={file}
          file={file}
          database={database}
          onClose={() => setChosen((old) => old.filter((each) => each !== file))}
        />
      )}
    </>
  );
}
