-- equality: Of text with an accent.
SELECT COUNT(*), SUM(amount) FROM tickets WHERE city = N'Zürich'
GO
-- equality_of_many: In a column of many different values.
SELECT COUNT(*), SUM(quantity) FROM tickets WHERE author IN (N'José Garecía', N'Олег Novaski', N'Anna Smiith', N'Zoë Mülöler')
GO
-- like_inside: A word anywhere.
SELECT COUNT(*) FROM tickets WHERE subject LIKE N'%refund%'
GO
-- like_cyrillic: Two words in order.
SELECT COUNT(*) FROM tickets WHERE subject LIKE N'%возврат%заказ%'
GO
-- like_prefix: The start of a name.
SELECT status, COUNT(*) FROM tickets WHERE author LIKE N'François D%' GROUP BY status ORDER BY status
GO
-- group_by_city: Few groups of text.
SELECT city, COUNT(*) AS n, SUM(amount), AVG(score) FROM tickets GROUP BY city ORDER BY n DESC, SUM(amount)
GO
-- group_by_author: Many groups of text.
SELECT TOP 20 author, COUNT(*) AS n, SUM(amount) FROM tickets GROUP BY author ORDER BY n DESC, MIN(id)
GO
-- group_by_subject: Nearly every row is a group.
SELECT COUNT(*), MAX(n) FROM (SELECT subject, COUNT(*) AS n FROM tickets GROUP BY subject) subjects
GO
-- join_by_city: A small dimension with a text key.
SELECT zone, COUNT(*), SUM(amount) FROM tickets t JOIN cities c ON c.city = t.city GROUP BY zone ORDER BY zone
GO
-- join_by_name: A large one, on two text keys.
SELECT segment, COUNT(*) FROM tickets t JOIN people p ON p.name = t.author AND p.home = t.city GROUP BY segment ORDER BY segment
GO
-- sort_text: A page deep in a list of names. Only the collation gives the same page.
SELECT id, author FROM tickets WHERE quantity <= 10 ORDER BY {author => author COLLATE en}, id
{OFFSET 3000 ROWS FETCH NEXT 20 ROWS ONLY => LIMIT 20 OFFSET 3000}
GO
-- sort_all: Every row is numbered in the order of a text. The answer does not depend on the collation.
SELECT COUNT(*), MAX(n) FROM (SELECT ROW_NUMBER() OVER (ORDER BY subject, id) AS n FROM tickets) numbered WHERE n % 1000 = 0
GO
-- by_month: Parts of a date.
SELECT YEAR(opened) AS y, MONTH(opened) AS m, COUNT(*), SUM(amount) FROM tickets GROUP BY YEAR(opened), MONTH(opened) ORDER BY y, m
GO
-- by_hour: The name of the day, and the hour.
SELECT {DATENAME(weekday, opened) => dayname(opened)} AS d, {DATEPART(hour, opened) => hour(opened)} AS h, COUNT(*) FROM tickets
GROUP BY {DATENAME(weekday, opened), DATEPART(hour, opened) => d, h} ORDER BY d, h
GO
-- date_arithmetic: DATEADD and DATEDIFF.
SELECT status, SUM(CAST({DATEDIFF(minute, => date_diff('minute',} opened, closed) AS bigint)), COUNT(*) FROM tickets
WHERE closed > {DATEADD(day, 3, opened) => opened + INTERVAL 3 DAY} AND {DATEADD(month, 1, due) => due + INTERVAL 1 MONTH} < '2024-06-01'
GROUP BY status ORDER BY status
GO
-- cast_to_date: Days.
SELECT TOP 10 CAST(opened AS date) AS d, SUM(amount) AS total FROM tickets GROUP BY CAST(opened AS date) ORDER BY total DESC, d
GO
-- convert_date: A date as text.
SELECT TOP 10 d, COUNT(*) FROM (SELECT {CONVERT(varchar(10), opened, 120) => strftime(opened, '%Y-%m-%d')} AS d FROM tickets) days GROUP BY d ORDER BY d DESC
GO
-- format: A month's label.
SELECT m, SUM(quantity) FROM (SELECT {FORMAT(due, 'yyyy-MM') => strftime(due, '%Y-%m')} AS m, quantity FROM tickets) months GROUP BY m ORDER BY m
GO
-- cast_to_text: Numbers as text.
SELECT SUM(CAST({LEN => length}(CAST(amount AS varchar(20))) + {LEN => length}(CAST(id AS varchar(20))) AS bigint)) FROM tickets
GO
-- clean_codes: TRIM, REPLACE and UPPER.
SELECT COUNT(DISTINCT UPPER(REPLACE(TRIM(code), '-', ''))) FROM tickets
GO
-- upper_names: UPPER of accents and other scripts.
SELECT TOP 10 UPPER(author), COUNT(*) AS n FROM tickets GROUP BY UPPER(author) ORDER BY n DESC, MIN(id)
GO
-- first_words: SUBSTRING and CHARINDEX.
SELECT w, COUNT(*) AS n FROM (SELECT SUBSTRING(subject, 1, {CHARINDEX(' ', subject) => strpos(subject, ' ')} - 1) AS w, id FROM tickets) words
GROUP BY w ORDER BY n DESC, MIN(id)
GO
-- replace_words: REPLACE in text of several scripts.
SELECT SUM(CAST({LEN => length}(REPLACE(REPLACE(subject, N'café', N'coffee'), N'ошибка', N'error')) AS bigint)) FROM tickets
GO
-- try_cast: Dirty numbers and dates.
SELECT COUNT(TRY_CAST(raw_number AS int)), SUM(TRY_CAST(raw_number AS bigint)), MAX(TRY_CAST(raw_date AS date)) FROM tickets
GO
-- concat: A key made of several columns.
SELECT COUNT(DISTINCT CONCAT(city, '/', status, '/', quantity)) FROM tickets
GO
-- row_hash: The hash by which a nightly job finds changed rows.
SELECT COUNT(*) FROM tickets
WHERE {HASHBYTES('SHA2_256', CONCAT(id, '|', code, '|', status, '|', amount)) < 0x10 => sha256(CONCAT(id, '|', code, '|', status, '|', amount)) < '10'}
GO
-- json_value: One member to filter by, and one to group by.
SELECT os, COUNT(*) FROM (
  SELECT {JSON_VALUE => json_extract_string}(details, '$.device.os') AS os FROM tickets
  WHERE {JSON_VALUE => json_extract_string}(details, '$.channel') = 'chat') chats
GROUP BY os ORDER BY os
GO
-- decimal_division: Prices for each unit.
SELECT currency, CAST(SUM(amount / quantity) AS decimal(18,3)), CAST(AVG(amount * 100 / (amount + 25)) AS decimal(18,3)) FROM tickets
GROUP BY currency ORDER BY currency
GO
-- buckets: CASE, COALESCE and NULLIF.
SELECT size, COUNT(*), SUM(COALESCE(amount, 0)), COUNT(NULLIF(status, 'closed')) FROM (
  SELECT CASE WHEN amount < 10 THEN 'small' WHEN amount < 1000 THEN 'middling' WHEN amount IS NULL THEN 'unknown' ELSE 'large' END AS size, amount, status
  FROM tickets) sized
GROUP BY size ORDER BY size
GO
-- count_distinct: Several at once, in groups.
SELECT status, COUNT(DISTINCT person_id), COUNT(DISTINCT city), COUNT(DISTINCT due) FROM tickets GROUP BY status ORDER BY status
GO
-- top_by_amount: Wide rows by a column in no order.
SELECT TOP 100 id, author, subject, details, amount FROM tickets ORDER BY amount DESC, id
GO
-- top_by_time: The newest, from data that lies oldest first.
SELECT TOP 100 id, author, subject, closed FROM tickets ORDER BY closed DESC, id
GO
-- top_by_text: The first names.
SELECT TOP 50 id, author FROM tickets ORDER BY {author => author COLLATE en}, id
GO
-- latest_row: ROW_NUMBER, to keep each person's last ticket.
SELECT status, COUNT(*), SUM(amount) FROM (
  SELECT status, amount, ROW_NUMBER() OVER (PARTITION BY person_id ORDER BY opened DESC, id) AS n FROM tickets) numbered
WHERE n = 1 GROUP BY status ORDER BY status
GO
-- lag: The time since the same person's last ticket.
SELECT COUNT(*), SUM(CAST({DATEDIFF(hour, => date_diff('hour',} previous, opened) AS bigint)) FROM (
  SELECT opened, LAG(opened) OVER (PARTITION BY person_id ORDER BY opened, id) AS previous FROM tickets) pairs
WHERE previous IS NOT NULL
GO
-- running_total: For each person.
SELECT COUNT(*), MAX(so_far) FROM (
  SELECT SUM(amount) OVER (PARTITION BY person_id ORDER BY opened, id ROWS UNBOUNDED PRECEDING) AS so_far FROM tickets) totals
WHERE so_far > 10000
GO
-- moving_average: Over a few large partitions.
SELECT currency, MAX(recent) FROM (
  SELECT currency, AVG(amount) OVER (PARTITION BY currency ORDER BY id ROWS BETWEEN 29 PRECEDING AND CURRENT ROW) AS recent FROM tickets) averages
GROUP BY currency ORDER BY currency
GO
-- percentiles: T-SQL has them only as windows.
SELECT DISTINCT status,
  {PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY score) => quantile_cont(score, 0.5)} OVER (PARTITION BY status),
  {PERCENTILE_DISC(0.9) WITHIN GROUP (ORDER BY score) => quantile_disc(score, 0.9)} OVER (PARTITION BY status)
FROM tickets ORDER BY status
GO
-- except: Who wrote from where in one year, and not in the next.
SELECT COUNT(*) FROM (
  SELECT author, city FROM tickets WHERE opened >= '2022-01-01' AND opened < '2023-01-01'
  EXCEPT SELECT author, city FROM tickets WHERE opened >= '2023-01-01' AND opened < '2024-01-01') gone
GO
-- range_join: No equality at all.
SELECT band, COUNT(*) FROM tickets JOIN bands ON amount BETWEEN low AND high GROUP BY band ORDER BY band
GO
-- rate_of_the_day: An equality and a range.
SELECT t.currency, SUM(amount * rate) FROM tickets t JOIN rates r ON r.currency = t.currency AND due >= valid_from AND due < valid_to
GROUP BY t.currency ORDER BY t.currency
