// The editor's text area, which is CodeMirror's.

import { autocompletion, type Completion, type CompletionSource, ifNotIn } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type SQLNamespace, sql } from "@codemirror/lang-sql";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { draft, keep } from "./login";
import type { Script } from "./runner";
import { type Relation, spelt } from "./schema";
import { dialect } from "./tsql";

const nonce = document.currentScript?.nonce ?? "";
const language = new Compartment();
/** It outlasts a visit to another tab, with its selection and what can be undone. */
let kept: EditorState | undefined;
const listeners = { onRun: (): void => {}, onSelect: (_hasSelection: boolean): void => {} };

const option = (label: string, type: string, detail?: string): Completion => ({
  label,
  type,
  detail,
  apply: spelt(label),
});
const columnsOf = ({ columns }: Relation): Completion[] =>
  columns.map(({ name, type }) => ({ ...option(name, "property", type), boost: 2 }));

/** The library completes a column only after its table's name and a dot. */
function bareColumns(relations: Relation[]): CompletionSource {
  return ifNotIn(["String", "LineComment", "BlockComment", "QuotedIdentifier"], (context) => {
    const word = context.matchBefore(/[\w.@#]*/);
    if (!word || /[.@#]/.test(word.text) || (!word.text && !context.explicit)) return null;
    const near = context.state.sliceDoc(Math.max(context.pos - 5000, 0), context.pos + 5000).toLowerCase();
    const words = new Set(near.match(/(?<=\[)[^\]]+|\w+/g));
    return {
      from: word.from,
      options: relations.filter(({ name }) => words.has(name.toLowerCase())).flatMap(columnsOf),
      validFor: /^\w*$/,
    };
  });
}

function languageFor(relations: Relation[]): Extension {
  const escaped = (name: string): string => name.replaceAll(".", "\\.");
  const schema = Object.fromEntries(
    relations.map((each): [string, SQLNamespace] => [
      `${escaped(each.schema)}.${escaped(each.name)}`,
      { self: { ...option(each.name, "type"), boost: 1 }, children: columnsOf(each) },
    ]),
  );
  return [
    sql({ dialect, schema, defaultSchema: "dbo", upperCaseKeywords: true }),
    dialect.language.data.of({ autocomplete: bareColumns(relations) }),
  ];
}

function newState(): EditorState {
  const run = (_: EditorView, event: KeyboardEvent): boolean => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return false;
    if (!event.repeat) listeners.onRun();
    return true;
  };
  return EditorState.create({
    doc: draft.text,
    extensions: [
      EditorView.cspNonce.of(nonce),
      EditorView.contentAttributes.of({ "aria-label": "T-SQL" }),
      EditorView.domEventHandlers({
        keydown: (event, view) => run(view, event),
        drop: (event) => (event.dataTransfer?.files.length ?? 0) > 0,
      }),
      EditorView.updateListener.of(({ state, docChanged }) => {
        kept = state;
        if (docChanged) keep({ text: state.doc.toString() });
        listeners.onSelect(!state.selection.main.empty);
      }),
      keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, ...searchKeymap]),
      placeholder("T-SQL, with GO between batches. Ctrl+Enter runs the selection, or else all of it."),
      syntaxHighlighting(classHighlighter),
      language.of(languageFor([])),
      lineNumbers(),
      highlightActiveLineGutter(),
      history(),
      bracketMatching(),
      autocompletion({ icons: false }),
    ],
  });
}

export function openEditor(parent: HTMLElement, given: typeof listeners): EditorView {
  Object.assign(listeners, given);
  kept ??= newState();
  given.onSelect(!kept.selection.main.empty);
  return new EditorView({ state: kept, parent, scrollTo: EditorView.scrollIntoView(kept.selection.main.from) });
}

/** Below what the editor has, and selected, so that Run runs it alone. */
export function addToEditor(text: string): void {
  const state = kept ?? newState();
  const end = state.doc.length;
  const added = state.toText(`${end > 0 ? "\nGO\n" : ""}${text}`);
  kept = state.update({
    changes: { from: end, insert: added },
    selection: { anchor: end > 0 ? end + 4 : 0, head: end + added.length },
  }).state;
  keep({ text: kept.doc.toString() });
}

export function completeFrom(view: EditorView, relations: Relation[]): void {
  view.dispatch({ effects: language.reconfigure(languageFor(relations)) });
}

/** The selection, or else all of the text. */
export function scriptIn({ state }: EditorView): Script {
  const { from, to, empty } = state.selection.main;
  if (empty) return { text: state.doc.toString(), line: 1 };
  const line = state.doc.lineAt(from);
  // So that an error's column is the editor's too.
  const indent = " ".repeat([...state.sliceDoc(line.from, from)].length);
  return { text: indent + state.sliceDoc(from, to), line: line.number };
}

/** The word at an error's column, or else its whole line. */
function placeOf(message: string, { doc }: EditorState): Diagnostic[] {
  const [, number, column] = message.match(/^Error \d+: Line (\d+)(?:, column (\d+))?/) ?? [];
  if (!number || Number(number) > doc.lines) return [];
  const line = doc.line(Number(number));
  const before = column
    ? [...line.text].slice(0, Number(column) - 1).join("").length
    : Math.max(line.text.search(/\S/), 0);
  const length = column
    ? (line.text.slice(before).match(/^(\[[^\]]*\]|[\p{L}\p{N}_@#.]+|.)/u)?.[0].length ?? 0)
    : line.length - before;
  return [{ from: line.from + before, to: line.from + before + length, severity: "error", message }];
}

/** Scrolls to the first, and leaves the selection as it is. */
export function markErrors(view: EditorView, errors: string[]): void {
  const marks = errors.flatMap((each) => placeOf(each, view.state));
  view.dispatch(setDiagnostics(view.state, marks), {
    effects: marks[0] ? EditorView.scrollIntoView(marks[0].from, { y: "nearest", yMargin: 40 }) : [],
  });
}
