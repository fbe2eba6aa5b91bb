import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { bracketed, type Polled, select, usePolled } from "./api";
import { count } from "./format";
import { Pending, Search } from "./parts";
import { isKeyword } from "./tsql";

export interface Relation {
  schema: string;
  name: string;
  columns: { name: string; type: string }[];
}

const mostListed = 200;

export const spelt = (name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) && !isKeyword(name) ? name : bracketed(name);

/** The database's tables and views, asked for again when `round` changes. */
export function useSchema(database: string, round: unknown): Polled<Relation[]> {
  const ask = async (): Promise<Relation[]> => {
    const rows = await select<{ id: number; schema: string; table: string; name: string; type: string }>(
      database,
      `SELECT o.object_id AS id, SCHEMA_NAME(o.schema_id) AS [schema], o.name AS [table], c.name, TYPE_NAME(c.user_type_id) AS type
       FROM sys.objects o JOIN sys.columns c ON c.object_id = o.object_id WHERE o.type IN ('U', 'V') ORDER BY 2, 3, c.column_id`,
    );
    const found = new Map<number, Relation>();
    for (const { id, schema, table, name, type } of rows) {
      if (!found.has(id)) found.set(id, { schema, name: table, columns: [] });
      found.get(id)?.columns.push({ name, type });
    }
    return [...found.values()];
  };
  return usePolled(database, 30_000, ask, round);
}

function Branch({ relation, insert }: { relation: Relation; insert: (text: string) => void }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const { schema, name, columns } = relation;
  const leaf = (text: string, shown: string, note: string): JSX.Element => (
    <button key={text} type="button" onClick={() => insert(text)}>
      {shown} <span class="quiet">{note}</span>
    </button>
  );
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class="quiet">{schema}.</span>
        {name}
      </summary>
      {isOpen && [
        leaf(`${spelt(schema)}.${spelt(name)}`, "", "Insert its name"),
        ...columns.map((column) => leaf(spelt(column.name), column.name, column.type)),
      ]}
    </details>
  );
}

/** Choosing a name puts it in the editor. */
export function SchemaTree({
  polled,
  insert,
}: {
  polled: Polled<Relation[]>;
  insert: (text: string) => void;
}): JSX.Element {
  const [wanted, setWanted] = useState("");
  const has = (name: string): boolean => name.toLowerCase().includes(wanted.toLowerCase());
  const found = polled.value?.filter(
    ({ schema, name, columns }) => has(`${schema}.${name}`) || columns.some((each) => has(each.name)),
  );
  return (
    <aside class="schema" aria-label="Schema">
      <Search label="Find a table or column" text={wanted} onChange={setWanted} />
      <div>
        {!found && <Pending polled={polled} />}
        {found?.length === 0 && <p class="quiet">{wanted ? "Nothing matches." : "There are no tables yet."}</p>}
        {found?.slice(0, mostListed).map((each) => (
          <Branch key={bracketed(each.schema) + each.name} relation={each} insert={insert} />
        ))}
        {found && found.length > mostListed && (
          <p class="quiet">Search to find {count(found.length - mostListed)} more.</p>
        )}
      </div>
    </aside>
  );
}
