// Off loopback the console speaks only TLS, with the certificate of TDS.
const assert = require("node:assert/strict");
const { X509Certificate } = require("node:crypto");
const { once } = require("node:events");
const { readFileSync } = require("node:fs");
const { connect } = require("node:tls");
const { data, drive, origin, run, signIn } = require("./support");

async function checkTls(page) {
  const { protocol, port } = new URL(origin);
  assert.equal(protocol, "https:");
  await assert.rejects(fetch(`http://127.0.0.1:${port}/`));
  const socket = connect({ host: "127.0.0.1", port, rejectUnauthorized: false });
  await once(socket, "secureConnect");
  assert.equal(socket.getPeerCertificate().fingerprint256, new X509Certificate(readFileSync(`${data}/tds.pem`)).fingerprint256);
  socket.end();

  await page.goto(`${origin}/#queries`);
  await signIn(page, "sa", "correct horse");
  assert.match(await run(page, "WAITFOR DELAY '00:00:00.300'; PRINT 'over TLS'"), /over TLS/);
}

drive([checkTls]);
