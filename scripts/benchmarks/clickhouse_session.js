// Usage: node clickhouse_session.js FOLDER
const { Session } = require("chdb");
const { serve } = require("./serve");

const session = new Session(process.argv[2]);
session.query("SET join_use_nulls = 1, output_format_json_quote_decimals = 1, output_format_decimal_trailing_zeros = 1");
serve((batch) => {
  const text = session.query(batch, "JSONCompact");
  return text ? JSON.parse(text).data : [];
}).then(() => session.close());
