-- brands: A small star. November's sales of one manager's brands.
SELECT TOP 100 d_year, i_brand_id, i_brand, SUM(ss_ext_sales_price) AS sold
FROM date_dim, store_sales, item
WHERE d_date_sk = ss_sold_date_sk AND ss_item_sk = i_item_sk AND i_manager_id = 28 AND d_moy = 11
GROUP BY d_year, i_brand_id, i_brand ORDER BY d_year, sold DESC, i_brand_id
GO
-- promoted: A star with the large demographic dimension.
SELECT TOP 100 i_item_id, AVG(ss_quantity * 1.0) AS quantity, AVG(ss_list_price) AS listed, AVG(ss_coupon_amt) AS coupon
FROM store_sales, customer_demographics, date_dim, item, promotion
WHERE ss_sold_date_sk = d_date_sk AND ss_item_sk = i_item_sk AND ss_cdemo_sk = cd_demo_sk AND ss_promo_sk = p_promo_sk
  AND cd_gender = 'F' AND cd_marital_status = 'S' AND cd_education_status = 'College'
  AND (p_channel_email = 'N' OR p_channel_tv = 'N') AND d_year = 2000
GROUP BY i_item_id ORDER BY i_item_id
GO
-- segments: The join conditions are hidden in alternatives.
SELECT COUNT(*) AS lines, SUM(ss_quantity) AS quantity, SUM(ss_ext_sales_price) AS sold
FROM store_sales, store, customer_demographics, household_demographics, customer_address, date_dim
WHERE s_store_sk = ss_store_sk AND ss_sold_date_sk = d_date_sk AND d_year = 2001
  AND ((ss_hdemo_sk = hd_demo_sk AND cd_demo_sk = ss_cdemo_sk AND cd_marital_status = 'M' AND ss_sales_price BETWEEN 50 AND 150 AND hd_dep_count = 3)
    OR (ss_hdemo_sk = hd_demo_sk AND cd_demo_sk = ss_cdemo_sk AND cd_education_status = 'Primary' AND ss_sales_price < 50 AND hd_dep_count = 1))
  AND ((ss_addr_sk = ca_address_sk AND ca_state IN ('TX', 'OH', 'GA') AND ss_net_profit BETWEEN 0 AND 2000)
    OR (ss_addr_sk = ca_address_sk AND ca_state IN ('VA', 'KY', 'MS') AND ss_net_profit BETWEEN -500 AND 250))
GO
-- travellers: A snowflake. Who buys outside their own postal area?
SELECT TOP 100 i_brand, i_manufact_id, SUM(ss_ext_sales_price) AS sold
FROM date_dim, store_sales, item, customer, customer_address, store
WHERE d_date_sk = ss_sold_date_sk AND ss_item_sk = i_item_sk AND i_manager_id < 9 AND d_moy = 12 AND d_year = 1999
  AND ss_customer_sk = c_customer_sk AND c_current_addr_sk = ca_address_sk AND ss_store_sk = s_store_sk
  AND SUBSTRING(ca_zip, 1, 3) <> SUBSTRING(s_zip, 1, 3)
GROUP BY i_brand, i_manufact_id ORDER BY sold DESC, i_brand, i_manufact_id
GO
-- rebought: Three facts. What was bought in a store, returned, and followed by an order from the catalog?
SELECT TOP 100 i_category, s_store_name, COUNT(*) AS lines, SUM(ss_net_profit) AS profit, SUM(sr_net_loss) AS loss,
  {STDEV => stddev_samp}(cs_quantity) AS spread
FROM store_sales, store_returns, catalog_sales, date_dim d1, date_dim d2, date_dim d3, store, item
WHERE d1.d_date_sk = ss_sold_date_sk AND d1.d_year = 2000 AND i_item_sk = ss_item_sk AND s_store_sk = ss_store_sk
  AND ss_customer_sk = sr_customer_sk AND ss_item_sk = sr_item_sk AND ss_ticket_number = sr_ticket_number
  AND sr_returned_date_sk = d2.d_date_sk AND d2.d_year IN (2000, 2001)
  AND sr_customer_sk = cs_customer_sk AND sr_item_sk = cs_item_sk AND cs_sold_date_sk = d3.d_date_sk AND d3.d_year >= 2000
GROUP BY i_category, s_store_name ORDER BY i_category, s_store_name
GO
-- movers: A snowflake of 15 tables, used for two years.
WITH profitable AS (
  SELECT cs_item_sk FROM catalog_sales, catalog_returns WHERE cs_item_sk = cr_item_sk AND cs_order_number = cr_order_number
  GROUP BY cs_item_sk HAVING SUM(cs_ext_sales_price) > 1.5 * SUM(cr_return_amt)),
moved AS (
  SELECT i_product_name AS product, s_store_name AS shop, a1.ca_state AS bought_in, a2.ca_state AS lives_in, d1.d_year AS sold_in,
    COUNT(*) AS lines, SUM(ss_wholesale_cost) AS cost, SUM(ss_coupon_amt) AS coupons
  FROM store_sales, store_returns, profitable, date_dim d1, date_dim d2, store, customer, customer_demographics cd1,
    customer_demographics cd2, promotion, household_demographics hd, income_band, customer_address a1, customer_address a2, item
  WHERE ss_store_sk = s_store_sk AND ss_sold_date_sk = d1.d_date_sk AND ss_customer_sk = c_customer_sk AND ss_cdemo_sk = cd1.cd_demo_sk
    AND ss_hdemo_sk = hd.hd_demo_sk AND ss_addr_sk = a1.ca_address_sk AND ss_item_sk = i_item_sk AND ss_item_sk = sr_item_sk
    AND ss_ticket_number = sr_ticket_number AND ss_item_sk = profitable.cs_item_sk AND c_current_cdemo_sk = cd2.cd_demo_sk
    AND c_current_addr_sk = a2.ca_address_sk AND c_first_sales_date_sk = d2.d_date_sk AND ss_promo_sk = p_promo_sk
    AND hd.hd_income_band_sk = ib_income_band_sk AND cd1.cd_marital_status <> cd2.cd_marital_status
    AND i_color IN ('plum', 'navy', 'coral', 'ivory') AND i_current_price BETWEEN 20 AND 50
  GROUP BY i_product_name, s_store_name, a1.ca_state, a2.ca_state, d1.d_year)
SELECT TOP 100 a.product, a.shop, a.bought_in, a.lives_in, b.bought_in AS next_bought_in, b.lives_in AS next_lives_in, a.cost, b.coupons
FROM moved a, moved b
WHERE a.product = b.product AND a.shop = b.shop AND a.sold_in = 1999 AND b.sold_in = 2000 AND b.lines <= a.lines
ORDER BY 1, 2, 3, 4, 5, 6
GO
-- shortages: Eleven tables, with a join of two facts that is not on their whole keys.
SELECT TOP 100 i_item_desc, w_warehouse_name, d1.d_week_seq, SUM(CASE WHEN p_promo_sk IS NULL THEN 1 ELSE 0 END) AS plain, COUNT(*) AS lines
FROM catalog_sales JOIN inventory ON cs_item_sk = inv_item_sk JOIN warehouse ON w_warehouse_sk = inv_warehouse_sk
  JOIN item ON i_item_sk = cs_item_sk JOIN customer_demographics ON cs_cdemo_sk = cd_demo_sk
  JOIN household_demographics ON cs_hdemo_sk = hd_demo_sk JOIN date_dim d1 ON cs_sold_date_sk = d1.d_date_sk
  JOIN date_dim d2 ON inv_date_sk = d2.d_date_sk JOIN date_dim d3 ON cs_ship_date_sk = d3.d_date_sk
  LEFT JOIN promotion ON cs_promo_sk = p_promo_sk
  LEFT JOIN catalog_returns ON cr_item_sk = cs_item_sk AND cr_order_number = cs_order_number
WHERE d1.d_week_seq = d2.d_week_seq AND inv_quantity_on_hand < cs_quantity AND d3.d_date > {DATEADD(day, 5, d1.d_date) => d1.d_date + 5}
  AND hd_buy_potential = 'Highest' AND d1.d_year = 1999 AND cd_marital_status = 'D'
GROUP BY i_item_desc, w_warehouse_name, d1.d_week_seq ORDER BY lines DESC, i_item_desc, w_warehouse_name, d1.d_week_seq
GO
-- regions: A ROLLUP over a snowflake.
SELECT TOP 100 i_item_id, ca_state, ca_county, AVG(cs_list_price) AS listed, AVG(cs_net_profit) AS profit, AVG(c_birth_year * 1.0) AS born
FROM catalog_sales, customer_demographics cd1, customer_demographics cd2, customer, customer_address, date_dim, item
WHERE cs_sold_date_sk = d_date_sk AND cs_item_sk = i_item_sk AND cs_cdemo_sk = cd1.cd_demo_sk AND cs_customer_sk = c_customer_sk
  AND cd1.cd_gender = 'F' AND cd1.cd_education_status = 'Unknown' AND c_current_cdemo_sk = cd2.cd_demo_sk
  AND c_current_addr_sk = ca_address_sk AND d_year = 1998 AND ca_state IN ('MS', 'IN', 'ND', 'OK', 'VA', 'TX')
GROUP BY ROLLUP (i_item_id, ca_state, ca_county) ORDER BY ca_state, ca_county, i_item_id
GO
-- stock: A ROLLUP of a year of the largest fact.
SELECT TOP 100 i_product_name, i_brand, i_class, i_category, AVG(CAST(inv_quantity_on_hand AS {float => double})) AS on_hand
FROM inventory, date_dim, item
WHERE inv_date_sk = d_date_sk AND inv_item_sk = i_item_sk AND d_month_seq BETWEEN 1200 AND 1211
GROUP BY ROLLUP (i_product_name, i_brand, i_class, i_category) ORDER BY on_hand, i_product_name, i_brand, i_class, i_category
GO
-- leaders: A ROLLUP of eight columns, ranked.
SELECT TOP 100 * FROM (
  SELECT *, RANK() OVER (PARTITION BY i_category ORDER BY sold DESC) AS place
  FROM (SELECT i_category, i_class, i_brand, i_product_name, d_year, d_qoy, d_moy, s_store_id,
          SUM(COALESCE(ss_sales_price * ss_quantity, 0)) AS sold
        FROM store_sales, date_dim, store, item
        WHERE ss_sold_date_sk = d_date_sk AND ss_item_sk = i_item_sk AND ss_store_sk = s_store_sk AND d_month_seq BETWEEN 1200 AND 1211
        GROUP BY ROLLUP (i_category, i_class, i_brand, i_product_name, d_year, d_qoy, d_moy, s_store_id)) totals) ranked
WHERE place <= 100 ORDER BY i_category, i_class, i_brand, i_product_name, d_year, d_qoy, d_moy, s_store_id, sold
GO
-- margins: Each level of a ROLLUP is ranked within its parent.
SELECT TOP 100 * FROM (
  SELECT SUM(ss_net_profit) / SUM(ss_ext_sales_price) AS margin, i_category, i_class, GROUPING(i_category) + GROUPING(i_class) AS height,
    RANK() OVER (PARTITION BY GROUPING(i_category) + GROUPING(i_class), CASE WHEN GROUPING(i_class) = 0 THEN i_category END
                 ORDER BY SUM(ss_net_profit)) AS place
  FROM store_sales, date_dim, item, store
  WHERE d_year = 2001 AND d_date_sk = ss_sold_date_sk AND i_item_sk = ss_item_sk AND s_store_sk = ss_store_sk AND s_state = 'TN'
  GROUP BY ROLLUP (i_category, i_class)) levels
ORDER BY height DESC, i_category, place, i_class
GO
-- shares: Each item's share of its class.
SELECT TOP 100 i_item_id, i_item_desc, i_category, i_class, SUM(cs_ext_sales_price) AS revenue,
  SUM(cs_ext_sales_price) * 100 / SUM(SUM(cs_ext_sales_price)) OVER (PARTITION BY i_class) AS share
FROM catalog_sales, item, date_dim
WHERE cs_item_sk = i_item_sk AND i_category IN ('Sports', 'Books', 'Home') AND cs_sold_date_sk = d_date_sk
  AND d_date BETWEEN '1999-02-22' AND '1999-03-24'
GROUP BY i_item_id, i_item_desc, i_category, i_class ORDER BY i_category, i_class, i_item_id, i_item_desc
GO
-- odd_months: A common table with two windows, joined to itself twice.
WITH monthly AS (
  SELECT i_category, i_brand, s_store_name, d_year, d_moy, SUM(ss_sales_price) AS sold,
    AVG(SUM(ss_sales_price)) OVER (PARTITION BY i_category, i_brand, s_store_name, d_year) AS usual,
    RANK() OVER (PARTITION BY i_category, i_brand, s_store_name ORDER BY d_year, d_moy) AS n
  FROM item, store_sales, date_dim, store
  WHERE ss_item_sk = i_item_sk AND ss_sold_date_sk = d_date_sk AND ss_store_sk = s_store_sk
    AND (d_year = 1999 OR (d_year = 1998 AND d_moy = 12) OR (d_year = 2000 AND d_moy = 1))
  GROUP BY i_category, i_brand, s_store_name, d_year, d_moy)
SELECT TOP 100 m.i_category, m.i_brand, m.s_store_name, m.d_moy, m.usual, m.sold, earlier.sold AS earlier, later.sold AS later
FROM monthly m, monthly earlier, monthly later
WHERE m.i_category = earlier.i_category AND m.i_category = later.i_category AND m.i_brand = earlier.i_brand AND m.i_brand = later.i_brand
  AND m.s_store_name = earlier.s_store_name AND m.s_store_name = later.s_store_name AND m.n = earlier.n + 1 AND m.n = later.n - 1
  AND m.d_year = 1999 AND ABS(m.sold - m.usual) > 0.1 * m.usual
ORDER BY m.sold DESC, m.i_brand, m.s_store_name, m.d_moy
GO
-- overtaken: Running totals of two channels, in a full join.
WITH web AS (
  SELECT ws_item_sk AS item_sk, d_date,
    SUM(SUM(ws_sales_price)) OVER (PARTITION BY ws_item_sk ORDER BY d_date ROWS UNBOUNDED PRECEDING) AS so_far
  FROM web_sales, date_dim WHERE ws_sold_date_sk = d_date_sk AND d_month_seq BETWEEN 1200 AND 1211 GROUP BY ws_item_sk, d_date),
shop AS (
  SELECT ss_item_sk AS item_sk, d_date,
    SUM(SUM(ss_sales_price)) OVER (PARTITION BY ss_item_sk ORDER BY d_date ROWS UNBOUNDED PRECEDING) AS so_far
  FROM store_sales, date_dim WHERE ss_sold_date_sk = d_date_sk AND d_month_seq BETWEEN 1200 AND 1211 GROUP BY ss_item_sk, d_date)
SELECT TOP 100 * FROM (
  SELECT item_sk, d_date, MAX(by_web) OVER (PARTITION BY item_sk ORDER BY d_date ROWS UNBOUNDED PRECEDING) AS web_total,
    MAX(by_shop) OVER (PARTITION BY item_sk ORDER BY d_date ROWS UNBOUNDED PRECEDING) AS shop_total
  FROM (SELECT COALESCE(web.item_sk, shop.item_sk) AS item_sk, COALESCE(web.d_date, shop.d_date) AS d_date,
          web.so_far AS by_web, shop.so_far AS by_shop
        FROM web FULL JOIN shop ON web.item_sk = shop.item_sk AND web.d_date = shop.d_date) days) totals
WHERE web_total > shop_total ORDER BY item_sk, d_date
GO
-- growth: A union of two facts, grouped by wide keys and used four times.
WITH yearly AS (
  SELECT c_customer_id AS id, c_first_name, c_last_name, c_birth_country, c_email_address, d_year,
    SUM(ss_ext_sales_price - ss_coupon_amt) AS total, 's' AS channel
  FROM customer, store_sales, date_dim WHERE c_customer_sk = ss_customer_sk AND ss_sold_date_sk = d_date_sk
  GROUP BY c_customer_id, c_first_name, c_last_name, c_birth_country, c_email_address, d_year
  UNION ALL
  SELECT c_customer_id, c_first_name, c_last_name, c_birth_country, c_email_address, d_year, SUM(ws_ext_sales_price - ws_coupon_amt), 'w'
  FROM customer, web_sales, date_dim WHERE c_customer_sk = ws_customer_sk AND ws_sold_date_sk = d_date_sk
  GROUP BY c_customer_id, c_first_name, c_last_name, c_birth_country, c_email_address, d_year)
SELECT TOP 100 s2.id, s2.c_first_name, s2.c_last_name, s2.c_email_address
FROM yearly s1, yearly s2, yearly w1, yearly w2
WHERE s2.id = s1.id AND s1.id = w2.id AND s1.id = w1.id AND s1.channel = 's' AND s2.channel = 's' AND w1.channel = 'w' AND w2.channel = 'w'
  AND s1.d_year = 2001 AND s2.d_year = 2002 AND w1.d_year = 2001 AND w2.d_year = 2002 AND s1.total > 0 AND w1.total > 0
  AND CASE WHEN w1.total > 0 THEN w2.total / w1.total END > CASE WHEN s1.total > 0 THEN s2.total / s1.total END
ORDER BY s2.id
GO
-- weekdays: Two facts are pivoted by day, and each week is set beside the next year's.
WITH weekly AS (
  SELECT d_week_seq, SUM(CASE WHEN d_day_name = 'Sunday' THEN sold END) AS sunday, SUM(CASE WHEN d_day_name = 'Monday' THEN sold END) AS monday,
    SUM(CASE WHEN d_day_name = 'Friday' THEN sold END) AS friday, SUM(CASE WHEN d_day_name = 'Saturday' THEN sold END) AS saturday
  FROM (SELECT ws_sold_date_sk AS date_sk, ws_ext_sales_price AS sold FROM web_sales
        UNION ALL SELECT cs_sold_date_sk, cs_ext_sales_price FROM catalog_sales) remote, date_dim
  WHERE d_date_sk = date_sk GROUP BY d_week_seq)
SELECT a.d_week_seq, a.sunday / b.sunday AS sunday, a.monday / b.monday AS monday, a.friday - b.friday AS friday, a.saturday - b.saturday AS saturday
FROM weekly a JOIN weekly b ON a.d_week_seq = b.d_week_seq - 53
WHERE a.d_week_seq IN (SELECT d_week_seq FROM date_dim WHERE d_year = 2001) ORDER BY a.d_week_seq
GO
-- channels: Sales less returns of all three channels, rolled up.
WITH entries AS (
  SELECT 'store' AS channel, ss_store_sk AS place, ss_sold_date_sk AS date_sk, ss_item_sk AS item_sk, ss_ext_sales_price AS sold,
    COALESCE(sr_return_amt, 0) AS returned, ss_net_profit - COALESCE(sr_net_loss, 0) AS profit
  FROM store_sales LEFT JOIN store_returns ON ss_item_sk = sr_item_sk AND ss_ticket_number = sr_ticket_number
  UNION ALL
  SELECT 'catalog', cs_warehouse_sk, cs_sold_date_sk, cs_item_sk, cs_ext_sales_price, COALESCE(cr_return_amt, 0), cs_net_profit - COALESCE(cr_net_loss, 0)
  FROM catalog_sales LEFT JOIN catalog_returns ON cs_item_sk = cr_item_sk AND cs_order_number = cr_order_number
  UNION ALL
  SELECT 'web', ws_warehouse_sk, ws_sold_date_sk, ws_item_sk, ws_ext_sales_price, COALESCE(wr_return_amt, 0), ws_net_profit - COALESCE(wr_net_loss, 0)
  FROM web_sales LEFT JOIN web_returns ON ws_item_sk = wr_item_sk AND ws_order_number = wr_order_number)
SELECT channel, place, SUM(sold) AS sold, SUM(returned) AS returned, SUM(profit) AS profit
FROM entries, date_dim, item
WHERE date_sk = d_date_sk AND d_date BETWEEN '2000-08-23' AND '2000-09-22' AND item_sk = i_item_sk AND i_current_price > 50 AND place > 0
GROUP BY ROLLUP (channel, place) ORDER BY channel, place
GO
-- everywhere: The brands that all three channels sold, and those of them that sell above the average.
WITH common AS (
  SELECT i_item_sk AS item_sk FROM item, (
    SELECT i_brand_id AS brand, i_class_id AS class FROM store_sales, item, date_dim
    WHERE ss_item_sk = i_item_sk AND ss_sold_date_sk = d_date_sk AND d_year BETWEEN 1999 AND 2001
    INTERSECT SELECT i_brand_id, i_class_id FROM catalog_sales, item, date_dim
    WHERE cs_item_sk = i_item_sk AND cs_sold_date_sk = d_date_sk AND d_year BETWEEN 1999 AND 2001
    INTERSECT SELECT i_brand_id, i_class_id FROM web_sales, item, date_dim
    WHERE ws_item_sk = i_item_sk AND ws_sold_date_sk = d_date_sk AND d_year BETWEEN 1999 AND 2001) kinds
  WHERE i_brand_id = brand AND i_class_id = class),
usual AS (
  SELECT AVG(worth) AS worth FROM (
    SELECT ss_quantity * ss_list_price AS worth FROM store_sales, date_dim WHERE ss_sold_date_sk = d_date_sk AND d_year BETWEEN 1999 AND 2001
    UNION ALL SELECT ws_quantity * ws_list_price FROM web_sales, date_dim WHERE ws_sold_date_sk = d_date_sk AND d_year BETWEEN 1999 AND 2001) lines)
SELECT TOP 100 channel, i_category_id, i_brand_id, SUM(worth) AS worth, SUM(lines) AS lines FROM (
  SELECT 'store' AS channel, i_category_id, i_brand_id, SUM(ss_quantity * ss_list_price) AS worth, COUNT(*) AS lines
  FROM store_sales, item, date_dim
  WHERE ss_item_sk IN (SELECT item_sk FROM common) AND ss_item_sk = i_item_sk AND ss_sold_date_sk = d_date_sk AND d_year = 2001 AND d_moy = 11
  GROUP BY i_category_id, i_brand_id HAVING SUM(ss_quantity * ss_list_price) > (SELECT worth FROM usual)
  UNION ALL
  SELECT 'web', i_category_id, i_brand_id, SUM(ws_quantity * ws_list_price), COUNT(*)
  FROM web_sales, item, date_dim
  WHERE ws_item_sk IN (SELECT item_sk FROM common) AND ws_item_sk = i_item_sk AND ws_sold_date_sk = d_date_sk AND d_year = 2001 AND d_moy = 11
  GROUP BY i_category_id, i_brand_id HAVING SUM(ws_quantity * ws_list_price) > (SELECT worth FROM usual)) good
GROUP BY ROLLUP (channel, i_category_id, i_brand_id) ORDER BY channel, i_category_id, i_brand_id
GO
-- loyal: INTERSECT and EXCEPT of names and months.
SELECT COUNT(*) AS visits FROM (
  SELECT c_last_name, c_first_name, d_moy FROM store_sales, date_dim, customer
  WHERE ss_sold_date_sk = d_date_sk AND ss_customer_sk = c_customer_sk AND d_month_seq BETWEEN 1200 AND 1211
  INTERSECT SELECT c_last_name, c_first_name, d_moy FROM catalog_sales, date_dim, customer
  WHERE cs_sold_date_sk = d_date_sk AND cs_customer_sk = c_customer_sk AND d_month_seq BETWEEN 1200 AND 1211
  EXCEPT SELECT c_last_name, c_first_name, d_moy FROM web_sales, date_dim, customer
  WHERE ws_sold_date_sk = d_date_sk AND ws_customer_sk = c_customer_sk AND d_month_seq BETWEEN 1200 AND 1211) both_ways
GO
-- returners: A common table that a correlated subquery reads too.
WITH returned AS (
  SELECT sr_customer_sk AS customer_sk, sr_store_sk AS store_sk, SUM(sr_return_amt) AS total
  FROM store_returns, date_dim WHERE sr_returned_date_sk = d_date_sk AND d_year = 2000 GROUP BY sr_customer_sk, sr_store_sk)
SELECT TOP 100 c_customer_id FROM returned r, store, customer
WHERE r.total > (SELECT AVG(total) * 1.2 FROM returned other WHERE r.store_sk = other.store_sk)
  AND s_store_sk = r.store_sk AND s_state = 'TN' AND r.customer_sk = c_customer_sk
ORDER BY c_customer_id
GO
-- dear_items: Two subqueries, of which one is correlated.
SELECT TOP 100 ca_state, COUNT(*) AS lines FROM customer_address, customer, store_sales, date_dim, item i
WHERE ca_address_sk = c_current_addr_sk AND c_customer_sk = ss_customer_sk AND ss_sold_date_sk = d_date_sk AND ss_item_sk = i.i_item_sk
  AND d_month_seq = (SELECT DISTINCT d_month_seq FROM date_dim WHERE d_year = 2001 AND d_moy = 1)
  AND i.i_current_price > 1.2 * (SELECT AVG(j.i_current_price) FROM item j WHERE j.i_category = i.i_category)
GROUP BY ca_state HAVING COUNT(*) >= 3 ORDER BY lines, ca_state
GO
-- two_channels: EXISTS under an OR.
SELECT TOP 100 cd_gender, cd_marital_status, cd_education_status, cd_credit_rating, COUNT(*) AS buyers, MAX(cd_dep_count) AS dependants
FROM customer c, customer_address, customer_demographics
WHERE c_current_addr_sk = ca_address_sk AND ca_state IN ('TX', 'GA', 'KY', 'NY', 'CA') AND cd_demo_sk = c_current_cdemo_sk
  AND EXISTS (SELECT * FROM store_sales, date_dim WHERE c.c_customer_sk = ss_customer_sk AND ss_sold_date_sk = d_date_sk AND d_year = 2002)
  AND (EXISTS (SELECT * FROM web_sales, date_dim WHERE c.c_customer_sk = ws_customer_sk AND ws_sold_date_sk = d_date_sk AND d_year = 2002)
    OR EXISTS (SELECT * FROM catalog_sales, date_dim WHERE c.c_customer_sk = cs_customer_sk AND cs_sold_date_sk = d_date_sk AND d_year = 2002))
GROUP BY cd_gender, cd_marital_status, cd_education_status, cd_credit_rating ORDER BY 1, 2, 3, 4
GO
-- split_orders: EXISTS and NOT EXISTS on a key that the facts are not distributed by.
SELECT COUNT(DISTINCT cs_order_number) AS orders, SUM(cs_net_paid) AS paid, SUM(cs_net_profit) AS profit
FROM catalog_sales s, date_dim, customer_address, ship_mode
WHERE d_date BETWEEN '2002-02-01' AND '2002-04-02' AND s.cs_ship_date_sk = d_date_sk AND s.cs_addr_sk = ca_address_sk AND ca_state = 'GA'
  AND s.cs_ship_mode_sk = sm_ship_mode_sk AND sm_type <> 'LIBRARY'
  AND EXISTS (SELECT * FROM catalog_sales other WHERE s.cs_order_number = other.cs_order_number AND s.cs_warehouse_sk <> other.cs_warehouse_sk)
  AND NOT EXISTS (SELECT * FROM catalog_returns WHERE s.cs_order_number = cr_order_number)
GO
-- baskets: Tickets are added up, and then joined to more dimensions.
SELECT TOP 100 c_last_name, c_first_name, ca_city, bought_in, ss_ticket_number, coupons, profit
FROM (SELECT ss_ticket_number, ss_customer_sk, ca_city AS bought_in, SUM(ss_coupon_amt) AS coupons, SUM(ss_net_profit) AS profit
      FROM store_sales, date_dim, store, household_demographics, customer_address
      WHERE ss_sold_date_sk = d_date_sk AND ss_store_sk = s_store_sk AND ss_hdemo_sk = hd_demo_sk AND ss_addr_sk = ca_address_sk
        AND (hd_dep_count = 4 OR hd_vehicle_count = 3) AND d_dow IN (6, 0) AND d_year IN (1999, 2000, 2001) AND s_city IN ('Fairview', 'Oakdale')
      GROUP BY ss_ticket_number, ss_customer_sk, ca_city) tickets, customer, customer_address
WHERE ss_customer_sk = c_customer_sk AND c_current_addr_sk = ca_address_sk AND ca_city <> bought_in
ORDER BY c_last_name, c_first_name, ca_city, bought_in, ss_ticket_number
GO
-- hours: Several scans of one fact, each giving one row.
SELECT * FROM
  (SELECT COUNT(*) AS early FROM store_sales, household_demographics, time_dim, store
   WHERE ss_sold_time_sk = t_time_sk AND ss_hdemo_sk = hd_demo_sk AND ss_store_sk = s_store_sk AND t_hour = 8 AND t_minute >= 30
     AND hd_vehicle_count <= hd_dep_count + 2 AND s_store_name = 'Store 01') a,
  (SELECT COUNT(*) AS at_lunch FROM store_sales, household_demographics, time_dim, store
   WHERE ss_sold_time_sk = t_time_sk AND ss_hdemo_sk = hd_demo_sk AND ss_store_sk = s_store_sk AND t_meal_time = 'lunch'
     AND hd_vehicle_count <= hd_dep_count + 2 AND s_store_name = 'Store 01') b,
  (SELECT AVG(ss_list_price) AS few_mean, COUNT(DISTINCT ss_list_price) AS few_prices FROM store_sales
   WHERE ss_quantity BETWEEN 0 AND 5 AND (ss_list_price BETWEEN 8 AND 18 OR ss_coupon_amt BETWEEN 459 AND 1459)) c,
  (SELECT AVG(ss_list_price) AS many_mean, COUNT(DISTINCT ss_list_price) AS many_prices FROM store_sales
   WHERE ss_quantity BETWEEN 21 AND 25 AND (ss_list_price BETWEEN 120 AND 130 OR ss_wholesale_cost BETWEEN 30 AND 50)) d
GO
-- kept: Large groupings of two channels, joined to each other.
WITH shop AS (
  SELECT d_year, ss_item_sk AS item_sk, ss_customer_sk AS customer_sk, SUM(ss_quantity) AS quantity, SUM(ss_sales_price) AS price
  FROM store_sales LEFT JOIN store_returns ON sr_ticket_number = ss_ticket_number AND ss_item_sk = sr_item_sk JOIN date_dim ON ss_sold_date_sk = d_date_sk
  WHERE sr_ticket_number IS NULL GROUP BY d_year, ss_item_sk, ss_customer_sk),
posted AS (
  SELECT d_year, cs_item_sk AS item_sk, cs_customer_sk AS customer_sk, SUM(cs_quantity) AS quantity
  FROM catalog_sales LEFT JOIN catalog_returns ON cr_order_number = cs_order_number AND cs_item_sk = cr_item_sk JOIN date_dim ON cs_sold_date_sk = d_date_sk
  WHERE cr_order_number IS NULL GROUP BY d_year, cs_item_sk, cs_customer_sk)
SELECT TOP 100 shop.item_sk, shop.customer_sk, shop.quantity, shop.price, COALESCE(posted.quantity, 0) AS by_post
FROM shop LEFT JOIN posted ON posted.d_year = shop.d_year AND posted.item_sk = shop.item_sk AND posted.customer_sk = shop.customer_sk
WHERE shop.d_year = 2000 ORDER BY by_post DESC, shop.item_sk, shop.customer_sk
