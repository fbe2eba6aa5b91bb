// Usage: node duckdb_session.js DATABASE_FILE
const { DuckDBInstance } = require("@duckdb/node-api");
const { serve } = require("./serve");

async function main() {
  const connection = await (await DuckDBInstance.create(process.argv[2])).connect();
  await serve(async (batch) => (await connection.runAndReadAll(batch)).getRowsJson());
}

main();
