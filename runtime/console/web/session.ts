import { useEffect, useRef, useState } from "preact/hooks";
import { call, pathOf, randomId, request, soon } from "./api";
import { draft, keep } from "./login";

export interface Session {
  /** What a run has to give, so that it is refused if the session has ended meanwhile. */
  parameters: () => Record<string, string>;
  id: string;
  /** As XACT_STATE gives it. */
  transaction: number;
  /** Set from when the warehouse ends it until the next run. One that had a transaction has to be acknowledged first. */
  lost?: "rolled back" | "in doubt" | "idle";
  acknowledge: () => void;
  /** After a run. */
  refresh: (mayHaveCommitted: boolean) => Promise<void>;
}

export const hasLostTransaction = ({ lost }: Session): boolean => lost !== undefined && lost !== "idle";

/** The editor's session, which lasts while this page is heard from. A reloaded page takes it over. */
export function useSession(): Session {
  const own = useRef({
    id: draft.session ?? randomId(),
    isBegun: draft.session !== undefined,
    transaction: draft.transaction ?? 0,
    mayHaveCommitted: false,
  }).current;
  const [shown, show] = useState<Pick<Session, "transaction" | "lost">>({ transaction: own.transaction });
  const asked = useRef(0);
  const refresh = async (mayHaveCommitted = false): Promise<void> => {
    own.mayHaveCommitted ||= mayHaveCommitted;
    const round = ++asked.current;
    const said = await call<{ transaction: number } | null>(pathOf("/api/session", { session: own.id }), {
      signal: soon(),
    }).catch(() => undefined);
    if (said === undefined || round !== asked.current || (!said && !own.isBegun)) return;
    const fate = own.mayHaveCommitted ? "in doubt" : "rolled back";
    show(said ?? { transaction: 0, lost: own.transaction === 0 ? "idle" : fate });
    Object.assign(own, { isBegun: said !== null, transaction: said?.transaction ?? 0, mayHaveCommitted: false });
  };
  useEffect(() => {
    keep({ session: undefined, transaction: undefined });
    const leave = (): void => {
      keep({ session: own.isBegun || draft.awaited ? own.id : undefined, transaction: own.transaction });
      request(pathOf("/api/session/leave", { session: own.id }), { method: "POST", keepalive: true }).catch(() => null);
    };
    const keepAlive = (): unknown => own.isBegun && !draft.awaited && refresh();
    keepAlive();
    const timer = setInterval(keepAlive, 2000);
    addEventListener("pagehide", leave);
    return () => {
      clearInterval(timer);
      removeEventListener("pagehide", leave);
    };
  }, []);
  return {
    ...shown,
    id: own.id,
    parameters: () => ({ session: own.id, ...(own.isBegun && { resumes: "1" }) }),
    acknowledge: () => show({ transaction: 0 }),
    refresh,
  };
}
