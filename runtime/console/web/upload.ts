// Sends a file to the warehouse, which then reads it with the loader of `sixty load`.

import { call, pathOf, request } from "./api";

/** By the names of the command's flags. */
export type Flags = Record<string, string>;

export interface Loaded {
  table: string;
  rows: number;
  empty_rows: number;
  rejects: number;
  first_reject: string;
  messages: string[];
}

const pieceSize = 4 << 20;
const post = { method: "POST" };

export class Upload {
  private id = "";
  private readonly ended = new AbortController();
  private readonly keeping = setInterval(() => call(this.path("keep"), post).catch(() => null), 60_000);

  constructor(readonly file: File) {}

  async send(onProgress: (part: number) => void): Promise<void> {
    const { name, size } = this.file;
    this.id = await call<string>(pathOf("/api/upload", { name, size: `${size}` }), post);
    if (this.ended.signal.aborted) return this.end();
    for (let offset = 0; offset < size; offset += pieceSize) {
      onProgress(offset / size);
      await call(this.path("piece", { offset: `${offset}` }), {
        ...post,
        body: this.file.slice(offset, offset + pieceSize),
        signal: this.ended.signal,
      });
    }
  }

  /** What follows the name in a CREATE TABLE. */
  types(flags: Flags): Promise<string> {
    return call<string>(this.path("types", flags), { ...post, signal: this.ended.signal });
  }

  /** With no definition, the rows are added to a table that is there. */
  async load(flags: Flags, definition: string, onProgress: (part: number, rows: number) => void): Promise<Loaded> {
    const response = await request(this.path("load", flags), { ...post, body: definition });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let unread = ""; ; ) {
      const next = await reader?.read().catch(() => undefined);
      if (!next?.value)
        throw new Error("The connection was lost. The table has all of the rows or none, and the history says which.");
      const lines = (unread + next.value).split("\n");
      unread = lines.pop() ?? "";
      for (const said of lines.map((line) => JSON.parse(line))) {
        if (said.error) throw new Error(said.error);
        if (said.loaded) return said.loaded;
        onProgress(said.part, said.rows);
      }
    }
  }

  async rejects(most = ""): Promise<Blob> {
    return (await request(this.path("rejects", { most }))).blob();
  }

  stop(): void {
    call(this.path("stop"), post).catch(() => null);
  }

  /** Has the warehouse delete its copy. */
  end(): void {
    this.ended.abort();
    clearInterval(this.keeping);
    if (this.id) call(this.path("end"), { ...post, keepalive: true }).catch(() => null);
  }

  private path(step: string, flags: Flags = {}): string {
    return pathOf(`/api/upload/${step}`, { ...flags, id: this.id });
  }
}
