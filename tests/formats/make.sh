#!/usr/bin/env bash
# Usage: make.sh SIXTY ARCHIVE. Archives a small data folder as that program stores it. Run it once for each new
# format version, and never again for an old one.
# backup_1.tar.gz is such a folder with a backup of it, from before backups had numbers.
set -euo pipefail
data=$(mktemp -d)
trap 'rm -rf "$data"' EXIT
export SIXTY_DATA=$data SIXTY_SA_PASSWORD='correct horse'

"$1" sql -q "
CREATE SCHEMA shop
GO
CREATE TABLE shop.sales (id int NOT NULL, item nvarchar(9), price decimal(20,2), sold datetimeoffset(7))
WITH (DISTRIBUTION = HASH(item), CLUSTERED INDEX (id DESC));
INSERT shop.sales VALUES (1, N'Zoë', 1.25, '2024-02-29 10:00:00.1234567 +02:00'), (2, NULL, NULL, NULL);
CREATE INDEX by_price ON shop.sales (price);
CREATE STATISTICS prices ON shop.sales (price)
GO
CREATE VIEW priced AS SELECT id FROM shop.sales WHERE price > 0
GO
CREATE TABLE shop.orders (id int IDENTITY(10, 2), day int DEFAULT 5, gone bit)
WITH (PARTITION (day RANGE RIGHT FOR VALUES (5)));
INSERT shop.orders (day) VALUES (1), (2), (8);
ALTER INDEX ALL ON shop.orders REBUILD;
DELETE shop.orders WHERE day = 2;
CREATE TABLE shop.days (day int) WITH (DISTRIBUTION = REPLICATE, PARTITION (day RANGE RIGHT FOR VALUES (2, 3)));
CREATE TABLE shop.old_days (day int) WITH (DISTRIBUTION = REPLICATE);
INSERT shop.days VALUES (3), (1), (2);
ALTER TABLE shop.days SWITCH PARTITION 2 TO shop.old_days;
ALTER TABLE shop.orders DROP COLUMN gone;
ALTER TABLE shop.orders ADD state varchar(9) NOT NULL DEFAULT 'new'
GO
CREATE PROCEDURE shop.add_order AS INSERT shop.orders DEFAULT VALUES
GO
CREATE LOGIN clerk WITH PASSWORD = 'battery staple';
CREATE USER clerk;
CREATE ROLE sellers;
ALTER ROLE sellers ADD MEMBER clerk;
GRANT SELECT ON SCHEMA::shop TO sellers;
DENY SELECT ON shop.sales TO clerk;
CREATE WORKLOAD GROUP tills WITH (MIN_PERCENTAGE_RESOURCE = 10, CAP_PERCENTAGE_RESOURCE = 50, REQUEST_MIN_RESOURCE_GRANT_PERCENT = 5);
CREATE WORKLOAD CLASSIFIER at_tills WITH (WORKLOAD_GROUP = 'tills', MEMBERNAME = 'sellers', IMPORTANCE = HIGH);
CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'a master phrase';
CREATE DATABASE SCOPED CREDENTIAL reader WITH IDENTITY = 'Shared Access Signature', SECRET = 'sig=x';
CREATE EXTERNAL DATA SOURCE lake WITH (LOCATION = '$data', CREDENTIAL = reader);
CREATE EXTERNAL FILE FORMAT piped WITH (FORMAT_TYPE = DELIMITEDTEXT, FORMAT_OPTIONS (FIRST_ROW = 2));
CREATE EXTERNAL TABLE shop.outside (n int, s varchar(9))
WITH (LOCATION = 'outside', DATA_SOURCE = lake, FILE_FORMAT = piped, REJECT_VALUE = 1);
ALTER EXTERNAL DATA SOURCE lake SET LOCATION = 'https://acct.blob.core.windows.net/lake';
CREATE TABLE shop.staff (name varchar(9) MASKED WITH (FUNCTION = 'default()'), pay int);
INSERT shop.staff VALUES ('clerk', 500), ('owner', 900);
DENY SELECT ON shop.staff (pay) TO clerk
GO
CREATE MATERIALIZED VIEW top_pay WITH (DISTRIBUTION = ROUND_ROBIN) AS SELECT MAX(pay) AS pay FROM shop.staff
GO
CREATE FUNCTION shop.is_own (@name varchar(9)) RETURNS TABLE WITH SCHEMABINDING
AS RETURN SELECT 1 AS ok WHERE USER_NAME() IN (@name, 'dbo')
GO
CREATE SECURITY POLICY own_pay ADD FILTER PREDICATE shop.is_own(name) ON shop.staff"
echo "3,nut,-7.50,0001-01-01 00:00 +00:00" | "$1" load - --table shop.sales --id first
tar -czf "$2" -C "$data" --owner=0 --group=0 --numeric-owner catalog.db history.db store
