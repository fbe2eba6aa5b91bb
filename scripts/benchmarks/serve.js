const readline = require("node:readline");

// Runs each batch that a GO line ends, and answers as `sixty sql --format json` does.
exports.serve = async (rowsOf) => {
  let batch = "";
  for await (const line of readline.createInterface({ input: process.stdin })) {
    if (line !== "GO") {
      batch += `${line}\n`;
      continue;
    }
    console.log(JSON.stringify({ results: [{ rows: await rowsOf(batch) }], error: null }));
    batch = "";
  }
};
