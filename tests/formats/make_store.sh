#!/usr/bin/env bash
# Usage: make_store.sh SIXTY ARCHIVE. Archives a store with two takeovers, a large segment, deltas and a dropped
# table, and a time before the drop. store_1.tar.gz was made by 09cfe68.
set -euo pipefail
made=$(mktemp -d)
trap 'rm -rf "$made"' EXIT
export SIXTY_DATA=$made/data SIXTY_SA_PASSWORD='correct horse'

"$1" sql -q "
CREATE TABLE large WITH (DISTRIBUTION = REPLICATE) AS
WITH digits AS (SELECT d FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) v (d)),
numbers AS (SELECT a.d * 1000 + b.d * 100 + c.d * 10 + d.d AS n FROM digits a, digits b, digits c, digits d)
SELECT n, HASHBYTES('SHA2_256', CAST(n AS varchar(9))) AS noise FROM numbers;
ALTER TABLE large REBUILD"
"$1" move "$made/store"
"$1" sql -q "DELETE large WHERE n >= 9000; CREATE TABLE gone (n int); INSERT gone VALUES (7)"
date -u '+%F %T.%6N' >"$made/before_drop"
"$1" sql -q "DROP TABLE gone; INSERT large VALUES (-1, 0x00)"
tar -czf "$2" -C "$made" --owner=0 --group=0 --numeric-owner --exclude=store/keys store before_drop
