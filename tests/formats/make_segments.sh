#!/usr/bin/env bash
# Usage: make_segments.sh SIXTY ARCHIVE. Archives a data folder and its backup, whose segments have every type in
# every encoding, and what that program answers for all their rows. segments_1.tar.gz was made by b51cd21.
set -euo pipefail
made=$(mktemp -d)
trap 'rm -rf "$made"' EXIT
export SIXTY_DATA=$made/data SIXTY_SA_PASSWORD='correct horse'

columns() {
  echo "CAST($1 % 2 AS bit) AS bit$2, CAST($1 % 256 AS tinyint) AS tiny$2, CAST($1 * 31 - 9000 AS smallint) AS small$2,
    $1 * 1000003 - 77 AS whole$2, $1 * CAST(-9000000000000001 AS bigint) AS big$2, CAST($1 * 1.25 AS money) AS money$2,
    CAST($1 / 8.0 AS decimal(9, 3)) AS narrow$2, CAST(-1e25 AS decimal(38, 4)) * CAST($1 AS decimal(3)) AS wide$2,
    CAST($1 / 4.0 AS real) AS real$2, $1 / 7e0 AS float$2, DATEADD(day, $1 * 997, CAST('0001-01-01' AS date)) AS date$2,
    DATEADD(second, $1 * 86, CAST('00:00:00.1234567' AS time)) AS time$2,
    DATEADD(minute, $1 * 4001, CAST('1999-12-31' AS datetime)) AS datetime$2,
    DATEADD(hour, $1, CAST('2024-02-29 10:00:00.1234567 +02:00' AS datetimeoffset)) AS offset$2,
    CAST(N'Zoë ' + CAST($1 AS nvarchar(9)) AS nvarchar(20)) AS text$2, CAST($1 AS char(5)) AS padded$2,
    CAST(CAST($1 AS binary(16)) AS uniqueidentifier) AS guid$2, CAST($1 AS varbinary(4)) AS bytes$2"
}
"$1" sql -q "
CREATE TABLE plain WITH (DISTRIBUTION = REPLICATE) AS
WITH digits AS (SELECT d FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) v (d)),
numbers AS (SELECT a.d * 100 + b.d * 10 + c.d AS n FROM digits a, digits b, digits c WHERE a.d < 6)
SELECT n, $(columns n 1), $(columns "NULLIF(n % 5, 3)" 2), $(columns "NULLIF(n, n / 9 * 9)" 3), CAST(NULL AS int) AS absent FROM numbers;
CREATE TABLE packed WITH (DISTRIBUTION = REPLICATE, CLUSTERED COLUMNSTORE INDEX) AS SELECT * FROM plain;
ALTER TABLE packed REBUILD WITH (DATA_COMPRESSION = COLUMNSTORE_ARCHIVE);
ALTER TABLE plain REBUILD;
DELETE plain WHERE n % 50 = 7;
ALTER TABLE plain ADD later varchar(9) NOT NULL DEFAULT 'new'"
"$1" backup "$made/backup"
"$1" sql --format csv -q "SELECT * FROM plain ORDER BY n; SELECT * FROM packed ORDER BY n" | sha256sum | cut -c1-64 >"$made/rows.sha256"
tar -czf "$2" -C "$made" --owner=0 --group=0 --numeric-owner data/catalog.db data/history.db data/store backup rows.sha256
