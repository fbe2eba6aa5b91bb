-- changed_orders: One order in 199 is changed, and as many are new. No order's key has the bit of 8.
CREATE TABLE changed_orders {WITH (DISTRIBUTION = HASH(o_orderkey)) => } AS
SELECT o_orderkey + o_orderkey % 199 * 8 AS o_orderkey, o_custkey, o_orderstatus, o_totalprice + 1 AS o_totalprice,
  o_orderdate, o_orderpriority, o_clerk, o_shippriority, o_comment
FROM orders WHERE o_orderkey % 199 < 2
GO
-- changed_lines: Their lines.
CREATE TABLE changed_lines {WITH (DISTRIBUTION = HASH(l_orderkey)) => } AS
SELECT l_orderkey + l_orderkey % 199 * 8 AS l_orderkey, l_partkey, l_suppkey, l_linenumber, l_quantity,
  l_extendedprice + 1 AS l_extendedprice, l_discount, l_tax, l_returnflag, l_linestatus, l_shipdate, l_commitdate,
  l_receiptdate, l_shipinstruct, l_shipmode, l_comment
FROM lineitem WHERE l_orderkey % 199 < 2
GO
-- orders: The first MERGE.
MERGE INTO orders AS t USING changed_orders AS s ON t.o_orderkey = s.o_orderkey
WHEN MATCHED THEN UPDATE SET o_totalprice = s.o_totalprice
WHEN NOT MATCHED THEN INSERT VALUES (s.o_orderkey, s.o_custkey, s.o_orderstatus, s.o_totalprice, s.o_orderdate,
  s.o_orderpriority, s.o_clerk, s.o_shippriority, s.o_comment);
GO
-- lineitem: The second.
MERGE INTO lineitem AS t USING changed_lines AS s ON t.l_orderkey = s.l_orderkey AND t.l_linenumber = s.l_linenumber
WHEN MATCHED THEN UPDATE SET l_extendedprice = s.l_extendedprice
WHEN NOT MATCHED THEN INSERT VALUES (s.l_orderkey, s.l_partkey, s.l_suppkey, s.l_linenumber, s.l_quantity,
  s.l_extendedprice, s.l_discount, s.l_tax, s.l_returnflag, s.l_linestatus, s.l_shipdate, s.l_commitdate,
  s.l_receiptdate, s.l_shipinstruct, s.l_shipmode, s.l_comment);
