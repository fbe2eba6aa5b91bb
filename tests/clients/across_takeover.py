"""Usage: SIXTY LEADER STANDBY PID. ODBC kills the leader amid a transaction, and goes on with the standby."""
import json
import os
import signal
import subprocess
import sys
import time
import unittest

import pyodbc

SIXTY, LEADER, STANDBY, PID = sys.argv[1:]


def connect(data):
    for _ in range(300):
        status = subprocess.run([SIXTY, "status", "--data", data, "--format", "json"], capture_output=True)
        if status.returncode == 0:
            host, port = json.loads(status.stdout)["endpoints"]["tds"].split(":")
            return pyodbc.connect(
                f"DRIVER=FreeTDS;SERVER={host};PORT={port};UID=sa;PWD={os.environ['PASSWORD']};TDS_Version=7.4")
        time.sleep(0.2)
    raise TimeoutError(status.stderr)


class Takeover(unittest.TestCase):
    def test_only_what_was_committed_is_kept(self):
        first = connect(LEADER)
        first.execute("DELETE t WHERE n >= 100")
        first.commit()
        first.execute("DELETE t")
        os.kill(int(PID), signal.SIGKILL)
        # The state that FreeTDS gives depends on whether it was reading or writing.
        with self.assertRaises(pyodbc.Error):
            while True:
                first.execute("SELECT 1")
        self.assertEqual(connect(STANDBY).execute("SELECT COUNT(*) FROM t").fetchval(), 100)


unittest.main(argv=sys.argv[:1])
