// Usage: watch.js LINK. Asks each second what the console's Live page and Prometheus ask, until its input ends.
const { origin, searchParams } = new URL(process.argv[2]);
const headers = { Authorization: `Bearer ${searchParams.get("token")}` };
const running = { method: "POST", body: "SELECT * FROM sys.sixty_running_requests ORDER BY submit_time" };

async function watch() {
  for (const [path, options] of [["/api/live"], ["/api/watch", running], ["/metrics"]]) {
    const response = await fetch(origin + path, { ...options, headers });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
  }
}

watch();
setInterval(watch, 1000);
process.stdin.on("end", () => process.exit()).resume();
