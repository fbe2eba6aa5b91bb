// Usage: node load_peer.js duckdb|clickhouse FILE FOLDER COLUMNS CHECK_SQL
// Loads FILE into a new table under FOLDER, durably, and prints the seconds, the version and the check's row as JSON.
const { execFileSync } = require("node:child_process");

const [peer, file, folder, columns, check] = process.argv.slice(2);
const quoted = (text) => `'${text.replaceAll("'", "''")}'`;

async function timed(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function duckdb() {
  const { DuckDBInstance, version } = require("@duckdb/node-api");
  const connection = await (await DuckDBInstance.create(`${folder}/peer.duckdb`)).connect();
  await connection.run(`SET preserve_insertion_order = false; CREATE TABLE lineitem (${columns})`);
  // Its commit syncs.
  const seconds = await timed(() => connection.run(`COPY lineitem FROM ${quoted(file)} (DELIMITER '|', HEADER false)`));
  return { seconds, version: version(), answer: (await connection.runAndReadAll(check)).getRows()[0].map(String) };
}

async function clickhouse() {
  const session = new (require("chdb").Session)(folder);
  session.query(`CREATE TABLE lineitem (${columns}) ENGINE = MergeTree ORDER BY tuple()`);
  // Its fastest way here: no sorting, no merges meanwhile, and parsing on every core into one writer.
  session.query("SYSTEM STOP MERGES");
  const seconds = await timed(() => {
    session.query(
      `INSERT INTO lineitem SELECT * FROM file(${quoted(file)}, CSV, ${quoted(columns)})
       SETTINGS format_csv_delimiter = '|', input_format_csv_trim_whitespaces = 0, max_insert_threads = 1`,
    );
    // One sync at the end costs it less than syncing each part.
    execFileSync("sync", ["--file-system", folder]);
  });
  const row = (sql) => session.query(sql, "TabSeparated").trim().split("\t");
  const result = { seconds, version: row("SELECT version()")[0], answer: row(check) };
  session.close();
  return result;
}

({ duckdb, clickhouse })[peer]().then((result) => console.log(JSON.stringify(result)));
