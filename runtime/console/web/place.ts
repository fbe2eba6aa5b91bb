import { useEffect, useState } from "preact/hooks";
import { select, usePolled } from "./api";
import { draft, keep } from "./login";

/** What the address says, as in #tables?database=sales&table=dbo.orders. */
export interface Place {
  tab: string;
  /** Empty until the login's own is known. */
  database: string;
  table?: string;
  part?: string;
  request?: string;
}

function current(): Place {
  const [tab, query] = location.hash.slice(1).split("?");
  return { database: draft.database, ...Object.fromEntries(new URLSearchParams(query)), tab: tab || "live" };
}

export function linkTo({ tab, ...rest }: Place): string {
  return `#${tab}?${new URLSearchParams(Object.entries(rest).filter(([, value]) => value))}`;
}

export function go(place: Place): void {
  location.hash = linkTo(place);
}

export function chooseDatabase(database: string): void {
  const { tab, request } = current();
  keep({ database });
  location.replace(linkTo({ tab, database, request }));
}

export function usePlace(): Place {
  const [place, setPlace] = useState(current);
  useEffect(() => {
    const follow = (): void => {
      const now = current();
      keep({ database: now.database });
      if (now.database) history.replaceState(null, "", linkTo(now));
      setPlace(now);
    };
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const home = usePolled(place.database, 1000, async () =>
    place.database ? [] : select<{ name: string }>("", "SELECT DB_NAME() AS name"),
  ).value?.[0]?.name;
  useEffect(() => {
    if (home && !current().database) location.replace(linkTo({ ...current(), database: home }));
  }, [home]);
  return place;
}
