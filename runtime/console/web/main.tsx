import { type JSX, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, leave, select, signedIn, token, usePolled } from "./api";
import { Live } from "./live";
import { useReadings } from "./mailboxes";
import { Queries } from "./queries";
import { SignIn } from "./sign_in";
import { Tables } from "./tables";
import "./main.css";

function Console(): JSX.Element {
  const [place, setPlace] = useState(location.hash);
  const [wanted, setDatabase] = useState("warehouse");
  useEffect(() => addEventListener("hashchange", () => setPlace(location.hash)), []);
  const readings = useReadings();
  const databases = usePolled("", 10_000, () =>
    select<{ name: string }>("", "SELECT name FROM sys.databases WHERE name <> 'tempdb' ORDER BY name"),
  );
  const names = databases.value?.map(({ name }) => name) ?? [wanted];
  const database = names.includes(wanted) ? wanted : (names.find((name) => name !== "master") ?? "master");
  const [tab, chosen] = (place.slice(1) || "live").split("/");
  const state = readings.problem ? "unreachable" : readings.value?.at(-1)?.status.state;
  return (
    <>
      <nav>
        <h1>sixty</h1>
        {["Live", "Tables", "Queries"].map((name) => (
          <a key={name} href={`#${name.toLowerCase()}`} aria-current={tab === name.toLowerCase() ? "page" : undefined}>
            {name}
          </a>
        ))}
        <select aria-label="Database" value={database} onChange={(event) => setDatabase(event.currentTarget.value)}>
          {names.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
        {state && (
          <span class={`tag ${state === "running" ? "Completed" : state === "paused" ? "Suspended" : "Failed"}`}>
            {state}
          </span>
        )}
        {signedIn && (
          <button type="button" onClick={() => call("/api/sign-out", { method: "POST" }).finally(leave)}>
            Sign out
          </button>
        )}
      </nav>
      <main>
        {tab === "tables" ? (
          <Tables database={database} chosen={chosen} />
        ) : tab === "queries" ? (
          <Queries database={database} chosen={chosen} />
        ) : (
          <Live polled={readings} />
        )}
      </main>
    </>
  );
}

render(token ? <Console /> : <SignIn />, document.body.appendChild(document.createElement("div")));
