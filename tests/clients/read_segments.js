// Prints the rows of Parquet segments as hyparquet reads them, one to a line, with cells joined by |.
// Arguments: the columns' T-SQL types joined by blanks, and then the files.
// Stored values are spelt as docs/storage.md says, and nothing of sixty's is used.
const { readFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");

const [declared, ...files] = process.argv.slice(2);
const DAY = 864_000_000_000n;
const EPOCH = 719_162n;

const pad = (number, width) => String(number).padStart(width, "0");
const hex = (bytes) => Buffer.from(bytes).toString("hex").toUpperCase();
const integer = (raw) => (raw instanceof Uint8Array ? BigInt.asIntN(128, BigInt(`0x${hex(raw)}`)) : BigInt(raw));
const date = (days) => new Date(Number(days) * 86_400_000).toISOString().slice(0, 10);

function decimal(units, scale) {
  const digits = pad(units < 0n ? -units : units, scale + 1);
  return (units < 0n ? "-" : "") + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
}

function time(ticks, scale) {
  const unit = 10n ** BigInt(7 - scale);
  const fraction = scale ? `.${pad(((ticks % 10_000_000n) + unit / 2n) / unit, scale)}` : "";
  return new Date(Number(ticks / 10_000_000n) * 1000).toISOString().slice(11, 19) + fraction;
}

const moment = (ticks, scale) => `${date(ticks / DAY - EPOCH)} ${time(ticks % DAY, scale)}`;

function withOffset(stored, scale) {
  const minutes = (stored % 10_000n) - 5_000n;
  const size = Math.abs(Number(minutes));
  const offset = `${minutes < 0n ? "-" : "+"}${pad(Math.floor(size / 60), 2)}:${pad(size % 60, 2)}`;
  return `${moment(stored / 10_000n + minutes * 600_000_000n, scale)} ${offset}`;
}

function spell(raw, type, element) {
  const [name, scale = 7] = type.split(/[()]/).filter(Boolean);
  if (raw === null || raw === undefined) return "NULL";
  if (name.endsWith("char")) return typeof raw === "string" ? raw : Buffer.from(raw).toString();
  if (name.endsWith("binary")) return `0x${hex(raw)}`;
  switch (name) {
    case "uniqueidentifier": return hex(raw).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
    case "real":
    case "float": return String(raw);
    case "date": return date(raw);
    case "time": return time(raw, Number(scale));
    case "smalldatetime": return moment(raw, 0);
    case "datetime": return moment(raw, 3);
    case "datetime2": return moment(raw, Number(scale));
    case "datetimeoffset": return withOffset(integer(raw), Number(scale));
    default: return decimal(integer(raw), element.scale ?? 0);
  }
}

async function main() {
  const load = (name) => import(pathToFileURL(require.resolve(name)));
  const { parquetMetadata, parquetReadObjects } = await load("hyparquet");
  const { compressors } = await load("hyparquet-compressors");
  const types = declared.split(" ");
  for (const path of files) {
    const file = new Uint8Array(readFileSync(path)).buffer;
    const metadata = parquetMetadata(file);
    const elements = metadata.schema.slice(1);
    for (const [position, element] of elements.entries()) {
      if (element.field_id !== position + 1) throw new Error(`${element.name} has the field id ${element.field_id}`);
      // Left in, these would have decimals read as doubles and dates as objects.
      if (["DECIMAL", "DATE"].includes(element.converted_type)) delete element.converted_type;
    }
    const rows = await parquetReadObjects({ file, metadata, compressors, utf8: false });
    console.log(rows.map((row) => elements.map((each, i) => spell(row[each.name], types[i], each)).join("|")).join("\n"));
  }
}

main();
