import { useEffect, useRef, useState } from "preact/hooks";
import { type Answer, call, type Outcome, pathOf, Refusal, randomId, soon } from "./api";
import { draft, keep } from "./login";
import { chooseDatabase } from "./place";
import { hasLostTransaction, type Session, useSession } from "./session";

export interface Script {
  text: string;
  /** Where it starts in the editor. */
  line: number;
  /** All of the editor's text, if the script is from there. */
  whole?: string;
  wantsOnlyPlans?: boolean;
}

export interface Run {
  id: string;
  /** The one that it started in. */
  database: string;
  /** The editor's text as it started, which is what its errors point into. */
  text?: string;
  isOfPlans?: boolean;
  hasEnded?: boolean;
  isStopping?: boolean;
  elapsed?: number;
  answer?: Answer;
  /** If it has ended without one, either it was refused or its end is not known. */
  outcome?: Outcome;
  wasRefused?: boolean;
  /** Why there is no answer. */
  problem?: string;
}

export interface Runner {
  run?: Run;
  session: Session;
  start: (database: string, script: Script) => void;
  stop: () => void;
}

const pause = (milliseconds: number): Promise<void> => new Promise((wake) => setTimeout(wake, milliseconds));

/** Asks until the warehouse says how the run ended, or that it does not know. */
async function recall(id: string): Promise<Outcome | undefined> {
  for (; ; await pause(500)) {
    const said = await call<{ is_known: boolean; outcome: Outcome | null }>(`/api/run?run=${id}`, {
      signal: soon(),
    }).catch(() => null);
    if (said && (said.outcome || !said.is_known)) return said.outcome ?? undefined;
  }
}

/** One run at a time, which goes on while another of the console's tabs is shown. */
export function useRunner(): Runner {
  const session = useSession();
  const [run, setRun] = useState<Run | undefined>(
    draft.awaited && { ...draft.awaited, problem: "The page was reloaded before the run's answer came." },
  );
  const request = useRef<AbortController>(null);
  const change = (part: Partial<Run>): void => setRun((old) => old && { ...old, ...part });
  const end = async (part: Partial<Run>): Promise<void> => {
    const { outcome, wasRefused } = part;
    await session.refresh(outcome ? outcome.how === "in_doubt" || outcome.committed.length > 0 : !wasRefused);
    const endedIn = outcome?.database;
    if (endedIn && endedIn !== draft.awaited?.database) chooseDatabase(endedIn);
    keep({ awaited: undefined });
    change({ ...part, hasEnded: true });
  };
  useEffect(() => {
    if (draft.awaited) recall(draft.awaited.id).then((outcome) => end({ outcome }));
  }, []);

  const start = async (database: string, { text, line, whole, wantsOnlyPlans }: Script): Promise<void> => {
    if (draft.awaited || hasLostTransaction(session)) return;
    const id = randomId();
    keep({ awaited: { id, database } });
    setRun({ id, database, text: whole, isOfPlans: wantsOnlyPlans });
    request.current = new AbortController();
    const started = Date.now();
    try {
      const answer = await call<Answer>(
        pathOf("/api/sql", {
          database,
          run: id,
          line: `${line}`,
          ...session.parameters(),
          ...(wantsOnlyPlans && { plans: "1" }),
        }),
        {
          method: "POST",
          body: text,
          signal: request.current.signal,
        },
      );
      await end({ answer, outcome: answer.outcome, elapsed: Date.now() - started });
    } catch (problem) {
      // A page that is being reloaded sees its request fail, and must leave the asking to the next one.
      if (!(problem instanceof Refusal)) await pause(500);
      change({ problem: (problem as Error).message });
      const outcome = await recall(id);
      await end({ outcome, wasRefused: !outcome && problem instanceof Refusal });
    }
  };

  const stop = (): void => {
    if (!draft.awaited) return;
    change({ isStopping: true });
    // If that cannot get through, hanging up cancels the run too.
    const stopped = request.current;
    call(`/api/stop?run=${draft.awaited.id}`, { method: "POST", signal: AbortSignal.timeout(3000) }).catch(() =>
      stopped?.abort(),
    );
  };
  return { run, session, start, stop };
}
