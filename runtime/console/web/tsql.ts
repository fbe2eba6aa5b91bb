import { MSSQL, SQLDialect } from "@codemirror/lang-sql";

const ownWords = "distribution hash round_robin replicate columnstore heap explain materialized label go";

/** SQL Server's, with the words of a warehouse. */
export const dialect = SQLDialect.define({
  ...MSSQL.spec,
  keywords: `${MSSQL.spec.keywords} ${ownWords}`,
  caseInsensitiveIdentifiers: true,
});

const keywords = new Set(MSSQL.spec.keywords?.split(" "));
export const isKeyword = (word: string): boolean => keywords.has(word.toLowerCase());
