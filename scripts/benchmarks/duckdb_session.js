// Usage: node duckdb_session.js DATABASE_FILE
// Runs each batch that a GO line ends, and answers as `sixty sql --format json` does.
const readline = require("node:readline");
const { DuckDBInstance } = require("@duckdb/node-api");

async function main() {
  const connection = await (await DuckDBInstance.create(process.argv[2])).connect();
  let batch = "";
  for await (const line of readline.createInterface({ input: process.stdin })) {
    if (line !== "GO") {
      batch += `${line}\n`;
      continue;
    }
    const rows = (await connection.runAndReadAll(batch)).getRowsJson();
    console.log(JSON.stringify({ results: [{ rows }], error: null }));
    batch = "";
  }
}

main();
