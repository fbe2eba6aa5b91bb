import type { JSX } from "preact";
import { addToEditor } from "./code";
import { Button, Copy } from "./parts";
import { go } from "./place";

export function ScriptBox({ text, database }: { text: string; database: string }): JSX.Element {
  const open = (): void => {
    addToEditor(text);
    go({ tab: "queries", database });
  };
  return (
    <>
      <pre class="tall">{text}</pre>
      <p class="actions start">
        <Copy text={text} />
        <Button onClick={open}>Open in the editor</Button>
      </p>
    </>
  );
}
