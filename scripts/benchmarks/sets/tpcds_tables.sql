-- macros: Tables with the sizes and shapes of TPC-DS's, but fewer columns, and rows of our own.
CREATE MACRO items() AS scaled(18000, 400);
CREATE MACRO customers() AS scaled(100000, 200);
CREATE MACRO addresses() AS scaled(50000, 200);
CREATE MACRO demographics() AS least(scaled(1920800, 1400), 1920800);
CREATE MACRO city(i, salt) AS one_of(i, salt, 'Oak,Pine,Maple,Cedar,Elm,Willow,Ash,Birch,Spring,Fair,Green,Mill')
  || one_of(i, salt + 1, 'ville,dale,field,wood,ton,view,port,ford');
CREATE MACRO state(i, salt) AS one_of(i, salt, 'TX,GA,VA,KY,KS,IL,MO,IA,NC,NE,IN,TN,MN,OH,MI,MS,OK,AR,WI,FL,AL,SD,LA,CO,NY,CA,PA,MT,WV,ND');
-- The lines of one ticket share a day and a customer. A third of the tickets are from the last two months of a year.
CREATE MACRO sales(count, channel, places) AS TABLE
  SELECT mostly(i, 1, day) AS sold_date, mostly(i, 2, 28800 + below(t, 2, 46800)) AS sold_time,
    mostly(i, 3, day + key_of(i, 3, 120)) AS ship_date, key_of(i, 4, 20) AS ship_mode,
    1 + (below(t, 5, items()) + n % 12 * 31) % items() AS item, mostly(i, 6, key_of(t, 6, customers())) AS customer,
    mostly(i, 7, key_of(t, 7, demographics())) AS cdemo, mostly(i, 8, key_of(t, 8, 7200)) AS hdemo,
    mostly(i, 9, key_of(t, 9, addresses())) AS address,
    mostly(i, 10, key_of(CASE WHEN channel = 1 THEN t ELSE i END, 10, places)) AS place,
    mostly(i, 11, key_of(i, 11, 300)) AS promotion, n // 12 + 1 AS number, mostly(i, 12, quantity) AS quantity,
    cents(cost) AS cost, cents(listed) AS listed, mostly(i, 13, cents(price)) AS price,
    cents((listed - price) * quantity) AS discount, mostly(i, 14, cents(price * quantity)) AS charged,
    cents(coupon * quantity) AS coupon, mostly(i, 15, cents((price - coupon) * quantity)) AS paid,
    mostly(i, 16, cents((price - coupon - cost) * quantity)) AS profit
  FROM (SELECT range AS n, n * 4 + channel AS i, n // 12 * 4 + channel AS t,
          2450815 + below(t, 20, 5) * 365 + CASE WHEN below(t, 21, 5) = 0 THEN 305 + below(t, 22, 61) ELSE below(t, 22, 366) END AS day,
          key_of(i, 23, 100) AS quantity, 100 + below(i, 24, 9900) AS cost, cost * (100 + below(i, 25, 101)) // 100 AS listed,
          listed * below(i, 26, 101) // 100 AS price,
          CASE WHEN below(i, 27, 5) = 0 THEN price * below(i, 28, 100) // 100 ELSE 0 END AS coupon
        FROM range(scaled(count, 1200)));
CREATE MACRO returns_of(count, channel, places) AS TABLE
  SELECT sold_date + key_of(i, 31, 150), item, CASE WHEN below(i, 32, 5) > 0 THEN customer ELSE key_of(i, 33, customers()) END,
    cdemo, address, place, mostly(i, 34, key_of(i, 34, 35)), number, returned, price * returned, cents(key_of(i, 35, 200000))
  FROM (SELECT *, number * 100000 + item AS i, key_of(i, 36, quantity) AS returned FROM sales(count, channel, places))
  WHERE below(i, 30, 10) = 0
GO
-- date_dim: Two centuries.
CREATE TABLE date_dim (d_date_sk int NOT NULL, d_date date, d_month_seq int, d_week_seq int, d_year int, d_dow int,
  d_moy int, d_dom int, d_qoy int, d_day_name varchar(9))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT 2415022 + n, d, (year(d) - 1900) * 12 + month(d) - 1, (n + 1) // 7 + 1, year(d), dayofweek(d), month(d), day(d), quarter(d), dayname(d)
FROM (SELECT range AS n, DATE '1900-01-02' + CAST(n AS int) AS d FROM range(73049))
GO
-- time_dim: Each second of a day.
CREATE TABLE time_dim (t_time_sk int NOT NULL, t_hour int, t_minute int, t_meal_time varchar(20))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i, i // 3600, i // 60 % 60, CASE i // 10800 WHEN 2 THEN 'breakfast' WHEN 4 THEN 'lunch' WHEN 6 THEN 'dinner' END FROM range(86400) t(i)
GO
-- item: Two versions of each.
CREATE TABLE item (i_item_sk int NOT NULL, i_item_id char(16) NOT NULL, i_item_desc varchar(200),
  i_current_price decimal(7,2), i_brand_id int, i_brand varchar(50), i_class_id int, i_class varchar(50),
  i_category_id int, i_category varchar(50), i_manufact_id int, i_color varchar(20), i_manager_id int,
  i_product_name varchar(50))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, printf('ITEM%012d', i // 2), printf('Model %05d %s', below(i, 1, 100000), repeat('sturdy and light ', key_of(i, 2, 9)) || 'too'),
  cents(9 + skewed(i, 3, 9990)), brand, printf('Brand %06d', brand), class, printf('Class %02d', (category * 7 + class) % 99), category + 1,
  CASE WHEN below(i, 4, 300) > 0 THEN in_turn(category, 'Books,Children,Electronics,Home,Jewelry,Men,Music,Shoes,Sports,Women') END,
  key_of(i, 5, 1000), one_of(i, 6, 'amber,azure,beige,black,blue,brown,coral,cream,gold,green,grey,ivory,khaki,lemon,navy,olive,peach,plum,red,rose'),
  key_of(i, 7, 100), printf('Product %06d', i)
FROM (SELECT range AS i, below(i, 8, 10) AS category, key_of(i, 9, 16) AS class, category * 10000 + class * 100 + key_of(i, 10, 6) AS brand FROM range(items()))
GO
-- customer: Who buys.
CREATE TABLE customer (c_customer_sk int NOT NULL, c_customer_id char(16) NOT NULL, c_current_cdemo_sk int,
  c_current_hdemo_sk int, c_current_addr_sk int, c_first_sales_date_sk int, c_first_name varchar(20),
  c_last_name varchar(30), c_preferred_cust_flag char(1), c_birth_year int, c_birth_country varchar(20),
  c_email_address varchar(50))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, printf('CUST%012d', i), mostly(i, 1, key_of(i, 1, demographics())), mostly(i, 2, key_of(i, 2, 7200)), key_of(i, 3, addresses()),
  2449028 + below(i, 4, 3650), mostly(i, 5, one_of(i, 5, 'Al,Be,Ca,Do,El,Fa,Gi,Ha,Ir,Jo,Ka,Lu,Ma,No') || one_of(i, 6, 'n,ra,bert,lia,mon,nna,ris,vid')),
  mostly(i, 7, city(i, 7) || one_of(i, 9, 'er,s,man,son,ley,ing,by,ham,ford,ett')), one_of(i, 10, 'Y,N'), 1924 + below(i, 11, 69),
  one_of(i, 12, 'BRAZIL,CANADA,CHILE,EGYPT,FRANCE,GHANA,INDIA,ITALY,JAPAN,KENYA,MEXICO,NORWAY,PERU,SPAIN'), printf('buyer%d@example.com', i)
FROM range(customers()) t(i)
GO
-- customer_address: Where they live.
CREATE TABLE customer_address (ca_address_sk int NOT NULL, ca_street_name varchar(60), ca_city varchar(60),
  ca_county varchar(30), ca_state char(2), ca_zip char(5), ca_gmt_offset decimal(5,2))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, city(i, 1) || ' Street', city(i, 3), printf('County %04d', below(i, 5, 1800)), mostly(i, 6, state(i, 6)),
  printf('%05d', 10000 + below(i, 7, 3600) * 23), -5 - skewed(i, 8, 4)
FROM range(addresses()) t(i)
GO
-- customer_demographics: Every combination.
CREATE TABLE customer_demographics (cd_demo_sk int NOT NULL, cd_gender char(1), cd_marital_status char(1),
  cd_education_status varchar(20), cd_purchase_estimate int, cd_credit_rating varchar(10), cd_dep_count int)
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, in_turn(i, 'M,F'), in_turn(i // 2, 'M,S,D,W,U'), in_turn(i // 10, 'Primary,Secondary,College,Diploma,Bachelor,Advanced,Unknown'),
  500 + i // 70 % 20 * 500, in_turn(i // 1400, 'Good,Low risk,High risk,Unknown'), i // 5600 % 7
FROM range(demographics()) t(i)
GO
-- household_demographics: Every combination.
CREATE TABLE household_demographics (hd_demo_sk int NOT NULL, hd_income_band_sk int, hd_buy_potential varchar(15),
  hd_dep_count int, hd_vehicle_count int)
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, 1 + i % 20, in_turn(i // 20, 'Least,Low,Middle,High,Highest,Unknown'), i // 120 % 10, i // 1200 - 1 FROM range(7200) t(i)
GO
-- income_band: Steps of ten thousand.
CREATE TABLE income_band (ib_income_band_sk int NOT NULL, ib_lower_bound int, ib_upper_bound int)
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, i * 10000 + 1, i * 10000 + 10000 FROM range(20) t(i)
GO
-- store: A dozen.
CREATE TABLE store (s_store_sk int NOT NULL, s_store_id char(16) NOT NULL, s_store_name varchar(50),
  s_number_employees int, s_city varchar(60), s_state char(2), s_zip char(5))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, printf('STORE%011d', i // 2), printf('Store %02d', i % 8), 200 + below(i, 1, 100), in_turn(i, 'Oakdale,Fairview,Millford'),
  in_turn(i, 'TN,TN,GA,TX'), printf('%05d', 10000 + i * 2300)
FROM range(12) t(i)
GO
-- promotion: Their channels.
CREATE TABLE promotion (p_promo_sk int NOT NULL, p_channel_email char(1), p_channel_tv char(1))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, one_of(i, 1, 'N,N,N,Y'), one_of(i, 2, 'N,N,N,Y') FROM range(300) t(i)
GO
-- warehouse: Five.
CREATE TABLE warehouse (w_warehouse_sk int NOT NULL, w_warehouse_name varchar(20), w_state char(2))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, printf('Depot %d', i), state(i, 1) FROM range(5) t(i)
GO
-- ship_mode: How orders travel.
CREATE TABLE ship_mode (sm_ship_mode_sk int NOT NULL, sm_type varchar(30))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, in_turn(i, 'EXPRESS,LIBRARY,NEXT DAY,OVERNIGHT,REGULAR') FROM range(20) t(i)
GO
-- reason: For returns.
CREATE TABLE reason (r_reason_sk int NOT NULL, r_reason_desc varchar(100))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i + 1, printf('Reason %02d', i) FROM range(35) t(i)
GO
-- inventory: Half the items, each week, in each warehouse.
CREATE TABLE inventory (inv_date_sk int NOT NULL, inv_item_sk int NOT NULL, inv_warehouse_sk int NOT NULL,
  inv_quantity_on_hand int)
{WITH (DISTRIBUTION = HASH(inv_item_sk)) => };
SELECT 2450815 + i // (items() // 2 * 5) * 7, 1 + i % (items() // 2) * 2, 1 + i // (items() // 2) % 5, mostly(i, 1, skewed(i, 1, 1000))
FROM range(items() // 2 * 5 * 261) t(i)
GO
-- store_sales: Channel 1.
CREATE TABLE store_sales (ss_sold_date_sk int, ss_sold_time_sk int, ss_item_sk int NOT NULL, ss_customer_sk int,
  ss_cdemo_sk int, ss_hdemo_sk int, ss_addr_sk int, ss_store_sk int, ss_promo_sk int, ss_ticket_number bigint NOT NULL,
  ss_quantity int, ss_wholesale_cost decimal(7,2), ss_list_price decimal(7,2), ss_sales_price decimal(7,2),
  ss_ext_discount_amt decimal(7,2), ss_ext_sales_price decimal(7,2), ss_coupon_amt decimal(7,2),
  ss_net_paid decimal(7,2), ss_net_profit decimal(7,2))
{WITH (DISTRIBUTION = HASH(ss_item_sk)) => };
SELECT * EXCLUDE (ship_date, ship_mode) FROM sales(2880000, 1, 12)
GO
-- store_returns: One line in ten.
CREATE TABLE store_returns (sr_returned_date_sk int, sr_item_sk int NOT NULL, sr_customer_sk int, sr_cdemo_sk int,
  sr_addr_sk int, sr_store_sk int, sr_reason_sk int, sr_ticket_number bigint NOT NULL, sr_return_quantity int,
  sr_return_amt decimal(7,2), sr_net_loss decimal(7,2))
{WITH (DISTRIBUTION = HASH(sr_item_sk)) => };
SELECT * FROM returns_of(2880000, 1, 12)
GO
-- catalog_sales: Channel 2.
CREATE TABLE catalog_sales (cs_sold_date_sk int, cs_sold_time_sk int, cs_ship_date_sk int, cs_ship_mode_sk int,
  cs_item_sk int NOT NULL, cs_customer_sk int, cs_cdemo_sk int, cs_hdemo_sk int, cs_addr_sk int, cs_warehouse_sk int,
  cs_promo_sk int, cs_order_number bigint NOT NULL, cs_quantity int, cs_wholesale_cost decimal(7,2),
  cs_list_price decimal(7,2), cs_sales_price decimal(7,2), cs_ext_discount_amt decimal(7,2),
  cs_ext_sales_price decimal(7,2), cs_coupon_amt decimal(7,2), cs_net_paid decimal(7,2), cs_net_profit decimal(7,2))
{WITH (DISTRIBUTION = HASH(cs_item_sk)) => };
SELECT * FROM sales(1440000, 2, 5)
GO
-- catalog_returns: One line in ten.
CREATE TABLE catalog_returns (cr_returned_date_sk int, cr_item_sk int NOT NULL, cr_customer_sk int, cr_cdemo_sk int,
  cr_addr_sk int, cr_warehouse_sk int, cr_reason_sk int, cr_order_number bigint NOT NULL, cr_return_quantity int,
  cr_return_amt decimal(7,2), cr_net_loss decimal(7,2))
{WITH (DISTRIBUTION = HASH(cr_item_sk)) => };
SELECT * FROM returns_of(1440000, 2, 5)
GO
-- web_sales: Channel 3.
CREATE TABLE web_sales (ws_sold_date_sk int, ws_sold_time_sk int, ws_ship_date_sk int, ws_ship_mode_sk int,
  ws_item_sk int NOT NULL, ws_customer_sk int, ws_cdemo_sk int, ws_hdemo_sk int, ws_addr_sk int, ws_warehouse_sk int,
  ws_promo_sk int, ws_order_number bigint NOT NULL, ws_quantity int, ws_wholesale_cost decimal(7,2),
  ws_list_price decimal(7,2), ws_sales_price decimal(7,2), ws_ext_discount_amt decimal(7,2),
  ws_ext_sales_price decimal(7,2), ws_coupon_amt decimal(7,2), ws_net_paid decimal(7,2), ws_net_profit decimal(7,2))
{WITH (DISTRIBUTION = HASH(ws_item_sk)) => };
SELECT * FROM sales(720000, 3, 5)
GO
-- web_returns: One line in ten.
CREATE TABLE web_returns (wr_returned_date_sk int, wr_item_sk int NOT NULL, wr_customer_sk int, wr_cdemo_sk int,
  wr_addr_sk int, wr_warehouse_sk int, wr_reason_sk int, wr_order_number bigint NOT NULL, wr_return_quantity int,
  wr_return_amt decimal(7,2), wr_net_loss decimal(7,2))
{WITH (DISTRIBUTION = HASH(wr_item_sk)) => };
SELECT * FROM returns_of(720000, 3, 5)
