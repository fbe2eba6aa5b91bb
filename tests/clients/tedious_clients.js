// tedious and mssql, against the warehouse that PORT, PASSWORD and CERTIFICATE name.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { test } = require("node:test");
const mssql = require("mssql");
const { Connection, Request } = require("tedious");

const [server, port, password] = ["localhost", Number(process.env.PORT), process.env.PASSWORD];
const options = { encrypt: true, trustServerCertificate: false, cryptoCredentialsDetails: { ca: readFileSync(process.env.CERTIFICATE) } };

async function pool(context, max = 1) {
  const made = await new mssql.ConnectionPool({ server, port, user: "sa", password, options, pool: { max }, connectionTimeout: 60_000 }).connect();
  context.after(() => made.close());
  return made;
}

const moment = new Date("2024-02-29T13:14:15.120Z");
const values = [
  ["bit", mssql.Bit, true],
  ["tinyint", mssql.TinyInt, 255],
  ["smallint", mssql.SmallInt, -32768],
  ["int", mssql.Int, -2147483648],
  ["bigint", mssql.BigInt, "9223372036854775807"],
  ["decimal(9,2)", mssql.Decimal(9, 2), -1234567.89],
  ["decimal(30,3)", mssql.Numeric(30, 3), 0.125],
  ["money", mssql.Money, -12345678901.2345],
  ["smallmoney", mssql.SmallMoney, 1.5],
  ["real", mssql.Real, 0.5],
  ["float", mssql.Float, 0.1],
  ["date", mssql.Date, new Date("2024-02-29")],
  ["time(3)", mssql.Time(3), new Date("1970-01-01T23:59:59.999Z")],
  ["smalldatetime", mssql.SmallDateTime, new Date("1900-01-01T00:01Z")],
  ["datetime", mssql.DateTime, moment],
  ["datetime2(7)", mssql.DateTime2(7), moment],
  ["datetimeoffset(2)", mssql.DateTimeOffset(2), moment],
  ["uniqueidentifier", mssql.UniqueIdentifier, "01234567-89AB-CDEF-0123-456789ABCDEF"],
  ["char(3)", mssql.Char(3), "a  "],
  ["varchar(9)", mssql.VarChar(9), ""],
  ["varchar(max)", mssql.VarChar(mssql.MAX), '語,"\r\n'.repeat(3000)],
  ["nchar(2)", mssql.NChar(2), "語 "],
  ["nvarchar(max)", mssql.NVarChar(mssql.MAX), "😀".repeat(9000)],
  ["binary(2)", mssql.Binary(2), Buffer.from([0, 255])],
  ["varbinary(9)", mssql.VarBinary(9), Buffer.alloc(0)],
  ["varbinary(max)", mssql.VarBinary(mssql.MAX), Buffer.alloc(20_000, 7)],
];
const rows = [values.map(([, , value]) => value), values.map(() => null)];

test("each type goes in as a parameter and in bulk, and comes back", async (context) => {
  const db = await pool(context);
  await db.batch(`CREATE TABLE typed (${values.map(([name], i) => `c${i} ${name}`)})`);
  const table = new mssql.Table("typed");
  values.forEach(([, type], i) => table.columns.add(`c${i}`, type, { nullable: true }));
  for (const row of rows) {
    const request = db.request();
    values.forEach(([, type], i) => request.input(`p${i}`, type, row[i]));
    assert.deepEqual((await request.query(`INSERT typed VALUES (${values.map((_, i) => `@p${i}`)})`)).rowsAffected, [1]);
    table.rows.add(...row);
  }
  assert.equal((await db.request().bulk(table)).rowsAffected, 2);
  const { recordset } = await db.query("SELECT * FROM typed ORDER BY c0 DESC");
  assert.deepEqual(recordset.map(Object.values), [rows[0], rows[0], rows[1], rows[1]]);
  const shifted = await db.query("SELECT CAST('2024-03-01 00:14:15.12 +11:00' AS datetimeoffset) AS m");
  assert.deepEqual(shifted.recordset, [{ m: moment }]);
});

test("bulk rows take defaults, and a bad one loads none", async (context) => {
  const db = await pool(context);
  await db.batch("CREATE TABLE bulked (n int, note varchar(3) DEFAULT 'new')");
  const load = (note, keepNulls) => {
    const table = new mssql.Table("bulked");
    table.columns.add("note", mssql.VarChar(9), { nullable: true });
    for (const each of ["", note]) table.rows.add(each);
    return db.request().bulk(table, { keepNulls });
  };
  await load(null, false);
  await load(null, true);
  await assert.rejects(load("too long", false), /Nothing was loaded/);
  const { recordset } = await db.query("SELECT note FROM bulked ORDER BY note");
  assert.deepEqual(recordset.map(({ note }) => note), [null, "", "", "new"]);
});

test("a long bulk copy that fails early or late loads nothing, and the connection goes on", async (context) => {
  const db = await pool(context);
  await db.batch("CREATE TABLE streamed (n tinyint, f float, note varchar(200))");
  const load = (odd, place) => {
    const table = new mssql.Table("streamed");
    for (const [name, type] of [["n", mssql.Int], ["f", mssql.Float], ["note", mssql.NVarChar(200)]]) table.columns.add(name, type, { nullable: true });
    for (let row = 0; row < 60000; ++row) table.rows.add(...(row === place ? odd : [row % 200, 0.5, "x".repeat(200)]));
    return db.request().bulk(table);
  };
  await assert.rejects(load([300, 0.5, ""], 1), /'300' is out of range.*the bulk rows, line 2, field 1/s);
  await assert.rejects(load([1, 0.5, "\ud800"], 59000), /half of a surrogate pair/);
  assert.equal((await load([null, null, "é"], 7)).rowsAffected, 60000);
  const { recordset } = await db.query("SELECT COUNT(*) AS a, COUNT(n) AS n, SUM(LEN(note)) AS size FROM streamed");
  assert.deepEqual(recordset, [{ a: 60000, n: 59999, size: 59999 * 200 + 1 }]);
});

test("calls, prepared statements, transactions and errors", async (context) => {
  const db = await pool(context);
  await db.batch("CREATE TABLE t (n int)");
  await db.batch("CREATE PROC p @n int, @text nvarchar(9) OUTPUT AS BEGIN SELECT @n AS n; SET @text = N'語'; RETURN 7 END");
  const called = await db.request().input("n", 3).output("text", mssql.NVarChar(9)).execute("p");
  assert.deepEqual([called.recordset, called.output, called.returnValue], [[{ n: 3 }], { text: "語" }, 7]);

  for (const ending of ["commit", "rollback"]) {
    const transaction = await db.transaction().begin();
    const prepared = await new mssql.PreparedStatement(transaction).input("n", mssql.Int).prepare("INSERT t VALUES (@n)");
    for (const n of [1, 2]) await prepared.execute({ n });
    await prepared.unprepare();
    await transaction[ending]();
  }
  const several = await db.query("UPDATE t SET n += 1; SELECT SUM(n) AS s FROM t; SELECT n FROM t WHERE n > 9");
  assert.deepEqual([several.rowsAffected, several.recordsets], [[2, 1, 0], [[{ s: 5 }], []]]);
  await assert.rejects(db.query("SELECT 1;\nTHROW 50001, 'thrown', 9"), { number: 50001, state: 9, class: 16, lineNumber: 2, message: "thrown" });
  await assert.rejects(db.request().input("x", mssql.TVP, new mssql.Table("x")).execute("p"), /does not support/);
  assert.deepEqual((await db.query("SELECT @@TRANCOUNT AS n")).recordset, [{ n: 0 }]);
});

test("a request is cancelled, and a reset forgets the session's state", async (context) => {
  const connection = new Connection({ server, authentication: { type: "default", options: { userName: "sa", password } }, options: { port, ...options, useColumnNames: true } });
  context.after(() => connection.close());
  const done = (start) => new Promise((resolve, reject) => start((problem) => (problem ? reject(problem) : resolve())));
  const batch = (text, onRow) => done((callback) => connection.execSqlBatch(new Request(text, callback).on("row", onRow ?? (() => {}))));
  await done((callback) => connection.connect(callback));
  await batch("SELECT * INTO #d FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) v(d)");
  await assert.rejects(batch("SELECT a.d, SPACE(900) FROM #d a, #d b, #d c, #d d, #d e, #d f, #d g, #d h, #d i, #d j", () => connection.cancel()), { code: "ECANCEL" });
  await batch("BEGIN TRAN; CREATE TABLE forgotten (n int)");
  assert.equal(connection.inTransaction, true);
  await done((callback) => connection.reset(callback));
  await batch("IF @@TRANCOUNT > 0 OR COALESCE(OBJECT_ID('forgotten'), OBJECT_ID('tempdb..#d')) IS NOT NULL THROW 50000, 'kept', 1");
});
