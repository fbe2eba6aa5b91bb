-- copy: at most 0.3
-- before
DROP TABLE IF EXISTS made
-- work
CREATE TABLE made {WITH (DISTRIBUTION = HASH(l_orderkey)) => } AS SELECT * FROM lineitem{ => ; CHECKPOINT}
-- check
SELECT COUNT(*), SUM(l_extendedprice), MIN(l_shipdate) FROM made
GO
-- wide_join: at most 0.3
-- before
DROP TABLE IF EXISTS made
-- work
CREATE TABLE made {WITH (DISTRIBUTION = HASH(l_orderkey)) => } AS
SELECT l.*, o_orderdate, o_orderpriority, o_totalprice, c_name, c_mktsegment, p_brand, p_type FROM lineitem l
JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey JOIN part ON p_partkey = l_partkey{ => ; CHECKPOINT}
-- check
SELECT COUNT(*), SUM(l_extendedprice), MIN(l_shipdate) FROM made
GO
-- latest_row: at most 0.3
-- before
DROP TABLE IF EXISTS made
-- work
CREATE TABLE made {WITH (DISTRIBUTION = HASH(l_orderkey)) => } AS SELECT * FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY l_orderkey ORDER BY l_shipdate DESC, l_linenumber) AS n FROM lineitem) ranked
WHERE n = 1{ => ; CHECKPOINT}
-- check
SELECT COUNT(*), SUM(l_extendedprice), MIN(l_shipdate) FROM made
GO
-- update: at most 3
-- before
DROP TABLE IF EXISTS made; CREATE TABLE made {WITH (DISTRIBUTION = HASH(o_orderkey)) => } AS SELECT * FROM orders{ => ; CHECKPOINT}
-- work
UPDATE made SET o_totalprice = o_totalprice + 1 WHERE o_custkey % 3 = 1
-- check
SELECT COUNT(*), SUM(o_totalprice) FROM made
GO
-- scan_after_update: at most 0.5
-- before
DROP TABLE IF EXISTS made; CREATE TABLE made {WITH (DISTRIBUTION = HASH(o_orderkey)) => } AS SELECT * FROM orders{ => ; CHECKPOINT};
SELECT o_orderpriority, COUNT(*), SUM(o_totalprice) FROM made GROUP BY o_orderpriority ORDER BY o_orderpriority; UPDATE made SET o_totalprice = o_totalprice + 1 WHERE o_custkey % 3 = 1
-- work
SELECT o_orderpriority, COUNT(*), SUM(o_totalprice) FROM made GROUP BY o_orderpriority ORDER BY o_orderpriority
GO
-- scan_after_delete: at most 0.5
-- before
DROP TABLE IF EXISTS made; CREATE TABLE made {WITH (DISTRIBUTION = HASH(o_orderkey)) => } AS SELECT * FROM orders{ => ; CHECKPOINT};
SELECT o_orderpriority, COUNT(*), SUM(o_totalprice) FROM made GROUP BY o_orderpriority ORDER BY o_orderpriority; DELETE FROM made WHERE o_custkey % 3 = 1
-- work
SELECT o_orderpriority, COUNT(*), SUM(o_totalprice) FROM made GROUP BY o_orderpriority ORDER BY o_orderpriority
GO
-- lookup: at most 0.5
-- work
SELECT o_custkey, o_totalprice, o_comment FROM orders WHERE o_orderkey = @n
GO
-- select_1: at most 1
-- work
SELECT @n
GO
-- insert_one: at most 1
-- before
DROP TABLE IF EXISTS made; CREATE TABLE made {WITH (DISTRIBUTION = HASH(o_orderkey)) => } AS SELECT * FROM orders{ => ; CHECKPOINT}
-- work
INSERT INTO made VALUES (-@n, 7, 'O', 10.5, '2024-01-02', '1-URGENT', 'Clerk', 0, 'a new order')
-- check
SELECT COUNT(*), SUM(o_totalprice) FROM made
GO
-- update_one: at most 1
-- before
DROP TABLE IF EXISTS made; CREATE TABLE made {WITH (DISTRIBUTION = HASH(o_orderkey)) => } AS SELECT * FROM orders{ => ; CHECKPOINT}
-- work
UPDATE made SET o_totalprice = 1 WHERE o_orderkey = @n
-- check
SELECT COUNT(*), SUM(o_totalprice) FROM made
GO
-- delete_one: at most 1
-- before
DROP TABLE IF EXISTS made; CREATE TABLE made {WITH (DISTRIBUTION = HASH(o_orderkey)) => } AS SELECT * FROM orders{ => ; CHECKPOINT}
-- work
DELETE FROM made WHERE o_orderkey = @n
-- check
SELECT COUNT(*), SUM(o_totalprice) FROM made
