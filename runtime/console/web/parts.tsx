import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Polled } from "./api";

export function Panel(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <section class="panel" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        <span class="aside">{props.aside}</span>
      </header>
      {props.children}
    </section>
  );
}

export function Figure({ name, value }: { name: string; value: string }): JSX.Element {
  return (
    <div class="figure">
      <b>{value}</b>
      <span>{name}</span>
    </div>
  );
}

export function Pending({ polled }: { polled: Polled<unknown> }): JSX.Element {
  return <p class={polled.problem ? "problem" : "quiet"}>{polled.problem ?? "Loading…"}</p>;
}

export function Button(props: {
  onClick: () => void;
  children: ComponentChildren;
  isPrimary?: boolean;
  disabled?: boolean;
  isPressed?: boolean;
}): JSX.Element {
  return (
    <button
      type="button"
      class={props.isPrimary ? "primary" : ""}
      disabled={props.disabled}
      aria-pressed={props.isPressed}
      onClick={props.onClick}
    >
      {props.children}
    </button>
  );
}

export function Copy({ text }: { text: string }): JSX.Element {
  const [said, say] = useState("Copy");
  const copy = (): void => {
    navigator.clipboard.writeText(text).then(
      () => say("Copied"),
      () => say("The browser refused"),
    );
    setTimeout(() => say("Copy"), 2000);
  };
  return <Button onClick={copy}>{said}</Button>;
}

export function Search(props: { label: string; text: string; onChange: (text: string) => void }): JSX.Element {
  return (
    <input
      type="search"
      aria-label={props.label}
      placeholder={props.label}
      value={props.text}
      onInput={(event) => props.onChange(event.currentTarget.value)}
    />
  );
}

export function Bar({ part, isBad }: { part: number; isBad?: boolean }): JSX.Element {
  return (
    <span class="bar">
      <span class={isBad ? "bad" : ""} style={{ width: `${100 * part}%` }} />
    </span>
  );
}

/** What is wrong, why, and what to do. */
export interface Finding {
  is_alarm: boolean;
  seen: string;
  cause: string;
  remedy: string;
}

export function Findings({ findings }: { findings: Finding[] }): JSX.Element {
  // Commands are written between backticks.
  const withCode = (text: string): ComponentChildren =>
    text.split("`").map((part, i) => (i % 2 ? <code key={i}>{part}</code> : part));
  return (
    <>
      {findings.map(({ is_alarm, seen, cause, remedy }, i) => (
        <p key={i} class={`finding ${is_alarm ? "urgent" : ""}`}>
          <b>{seen}</b> {cause} {withCode(remedy)}
        </p>
      ))}
    </>
  );
}

/** Escape closes it unless it `staysOpen`, and the focus then goes back to where it was. */
export function Dialog(props: {
  title: string;
  onClose: () => void;
  staysOpen?: boolean;
  children: ComponentChildren;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    return () => shown?.close();
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={props.title}
      onClose={props.onClose}
      onKeyDown={(event) => props.staysOpen && event.key === "Escape" && event.preventDefault()}
      onCancel={(event) => props.staysOpen && event.preventDefault()}
    >
      <h2>{props.title}</h2>
      {props.children}
    </dialog>
  );
}
