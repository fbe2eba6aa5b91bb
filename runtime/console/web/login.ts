// Who this browser tab is signed in as, and what it keeps for them.

export interface Draft {
  text: string;
  /** Empty until one is known. */
  database: string;
  /** The run whose end the page has not yet heard of. */
  awaited?: { id: string; database: string };
  /** Kept only while no page has it, so that a copy of the tab does not share the session. */
  session?: string;
  transaction?: number;
}

/** A sign-in that the warehouse has ended. It is only in this page's memory, for if the same login comes back. */
export interface Ending {
  reason: string;
  login: string;
  draft: Draft;
}

const post = (path: string, token: string): Promise<unknown> =>
  fetch(path, { method: "POST", headers: { Authorization: `Bearer ${token}` }, keepalive: true }).catch(() => null);
const stored = (): Draft => ({ text: "", database: "", ...JSON.parse(sessionStorage.getItem("draft") ?? "{}") });

/** The link's token takes the place of any other, and leaves the address, which can then be shared. */
function takeToken(): string | null {
  const [given, old] = [new URLSearchParams(location.search).get("token"), sessionStorage.getItem("token")];
  if (given) history.replaceState(null, "", `/${location.hash}`);
  if (given && old && given !== old) post(`/api/sign-out?session=${stored().session ?? ""}`, old);
  if ((given ?? old) !== old || !old) sessionStorage.clear();
  if (given) sessionStorage.setItem("token", given);
  return given ?? old;
}

export const token = takeToken();

/** What outlasts a reload of this browser tab. It is one record, so the text never comes back without its database. */
export const draft = stored();

let hasEnded = false;
let login = "";
let onEnding: (ending: Ending) => void;

export function keep(change: Partial<Draft>): void {
  Object.assign(draft, change);
  if (hasEnded) return;
  try {
    sessionStorage.setItem("draft", JSON.stringify(draft));
  } catch {
    // The text is more than the browser keeps, and an older one must not come back in its place.
    sessionStorage.setItem("draft", JSON.stringify({ ...draft, text: "" }));
  }
}

export function noteLogin(name: string): void {
  login = name;
}

export function whenEnded(show: (ending: Ending) => void): void {
  onEnding = show;
}

export function endSignIn(reason: string): void {
  if (hasEnded) return;
  hasEnded = true;
  sessionStorage.clear();
  post("/api/sign-out", token ?? "");
  onEnding({ reason, login, draft: { text: draft.text, database: draft.database } });
}

/** Nothing of this login's is left for the next. */
export async function signOut(session: string): Promise<void> {
  hasEnded = true;
  sessionStorage.clear();
  document.body.replaceChildren();
  await post(`/api/sign-out?session=${session}`, token ?? "");
  location.replace("/");
}

/** The same login comes back to its place and its text. Another gets neither. */
export function beginSignIn(given: string, name: string, ending?: Ending): void {
  sessionStorage.setItem("token", given);
  hasEnded = false;
  if (ending?.login.toLowerCase() === name.toLowerCase()) keep({ ...ending.draft, awaited: undefined });
  else if (ending?.login) history.replaceState(null, "", "/");
  hasEnded = true;
  location.reload();
}
