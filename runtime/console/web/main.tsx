import { type JSX, render } from "preact";
import { useState } from "preact/hooks";
import { select, usePolled } from "./api";
import { duration } from "./format";
import { Live } from "./live";
import { FileLoader } from "./loader";
import { type Ending, signOut, token, whenEnded } from "./login";
import { useOverdue, useReadings } from "./mailboxes";
import { Button, Pending } from "./parts";
import { chooseDatabase, linkTo, type Place, usePlace } from "./place";
import { Queries } from "./queries";
import { type Runner, useRunner } from "./runner";
import { SignIn } from "./sign_in";
import { Tables } from "./tables";
import "./main.css";

function DatabasePicker({ database }: { database: string }): JSX.Element {
  const names = usePolled(
    "",
    3000,
    () => select<{ name: string }>("", "SELECT name FROM sys.databases WHERE name <> 'tempdb' ORDER BY name"),
    database,
  ).value?.map(({ name }) => name);
  // One that has been dropped stays chosen, so that what was written for it fails and does not run in another.
  const listed = names?.includes(database) ? names : [database, ...(names ?? [])];
  return (
    <select aria-label="Database" value={database} onChange={(event) => chooseDatabase(event.currentTarget.value)}>
      {listed.map((name) => (
        <option key={name} value={name}>
          {name && names && !names.includes(name) ? `${name} (gone)` : name}
        </option>
      ))}
    </select>
  );
}

function Tabs({ place, runner }: { place: Place; runner: Runner }): JSX.Element {
  const { database } = place;
  return (
    <>
      {["Live", "Tables", "Queries"].map((name) => (
        <a
          key={name}
          class="tab"
          href={linkTo({ tab: name.toLowerCase(), database })}
          aria-current={place.tab === name.toLowerCase() ? "page" : undefined}
        >
          {name}
        </a>
      ))}
      {runner.session.transaction !== 0 && (
        <a class="tag Suspended" href={linkTo({ tab: "queries", database })}>
          Open transaction
        </a>
      )}
    </>
  );
}

function Console(): JSX.Element {
  const place = usePlace();
  const runner = useRunner();
  const readings = useReadings();
  const latest = readings.value?.at(-1);
  const age = useOverdue(latest);
  const state = age !== undefined || readings.problem ? "not answering" : latest?.status.state;
  const hasLostNode = latest?.status.nodes.some(({ problem }) => problem);
  return (
    <>
      <nav>
        <h1>sixty</h1>
        <Tabs place={place} runner={runner} />
        <span class="actions">
          <FileLoader database={place.database} />
          <DatabasePicker database={place.database} />
          {state && (
            <span
              class={`tag ${state === "running" && !hasLostNode ? "Completed" : state === "not answering" || state === "waiting" ? "Failed" : "Suspended"}`}
            >
              {state === "running" && hasLostNode ? "a node is lost" : state}
            </span>
          )}
          {latest && (
            <span class="quiet">
              Signed in as <b>{latest.login}</b>
            </span>
          )}
          <Button onClick={() => signOut(runner.session.id)}>Sign out</Button>
        </span>
      </nav>
      {age !== undefined && (
        <p role="alert" class="stale">
          The warehouse does not answer. What you see is from {age < 100 ? `${age} s` : duration(1000 * age)} ago.
        </p>
      )}
      <main class={age !== undefined && place.tab === "live" ? "faded" : ""}>
        {place.tab !== "tables" && place.tab !== "queries" ? (
          <Live polled={readings} database={place.database} />
        ) : !place.database ? (
          <Pending polled={readings} />
        ) : place.tab === "tables" ? (
          <Tables key={place.database} place={place} />
        ) : (
          <Queries place={place} runner={runner} />
        )}
      </main>
    </>
  );
}

function Page(): JSX.Element {
  const [ending, setEnding] = useState<Ending>();
  whenEnded(setEnding);
  return token && !ending ? <Console /> : <SignIn ending={ending} />;
}

// A page that Back brings out of the browser's memory may be that of a login that has left since.
addEventListener("pageshow", (event) => event.persisted && location.reload());
render(<Page />, document.body.appendChild(document.createElement("div")));
