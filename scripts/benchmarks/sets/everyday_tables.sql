-- macros: A help desk's tickets. No two texts differ only in case, so DuckDB can match them by their bytes.
CREATE MACRO people() AS scaled(200000, 300);
CREATE MACRO city(i) AS list_extract(string_split('London,São Paulo,Zürich,Москва,Paris,東京,Kraków,New York,Málaga,Αθήνα,Berlin,Montréal,Київ,Malmö,'
  || 'Toronto,Besançon,Sydney,Düsseldorf,Новосибирск,Bogotá,Oslo,Reykjavík,Dublin,Plzeň,Lisboa,Győr,Chicago,서울,Cairo,Timișoara', ','), 1 + skewed(i, 1, 30));
CREATE MACRO person(i) AS
  one_of(i, 2, 'Anna,José,Zoë,Björn,Chloé,David,Émile,François,Grace,Håkon,Inés,Jürgen,Karl,Léa,María,Noah,Олег,Ирина,Peter,Renée,Sam,Tomáš,Νίκος,Wei')
  || ' ' || one_of(i, 3, 'Mül,Gar,Smi,Dvo,Lef,Nov,And,Kow,Pér,Bra,Cos,Dub,Fer,Han,Jan,Lin,Mor,Ols,Ros,Sch,Tay,Vid,Wal,Zim')
  || one_of(i, 4, 'a,e,i,o,u,ä,é,ö,an,el,ir,os') || one_of(i, 5, 'ler,cía,th,řák,vre,ski,son,ez,nd,ta,ois,berg,man,ni,ton,vić');
CREATE MACRO word(i, salt) AS one_of(i, salt, 'printer,invoice,refund,delivery,password,screen,broken,late,please,thanks,order,again,cannot,login,'
  || 'café,déjà,reçu,über,größer,mañana,доставка,возврат,ошибка,спасибо,заказ,請求書,配送,παραγγελία,urgent,missing')
GO
-- people: Those who write in.
CREATE TABLE people (person_id int NOT NULL, name nvarchar(60), email varchar(80), home nvarchar(40), born date, segment varchar(12))
{WITH (DISTRIBUTION = REPLICATE) => };
SELECT i, person(i), printf('user%d@%s', i, one_of(i, 6, 'example.com,example.org,mail.example.net,post.example')), city(i),
  DATE '1945-01-01' + CAST(below(i, 7, 22000) AS int), one_of(i, 8, 'retail,business,public,partner')
FROM range(people()) t(i)
GO
-- cities: A dimension that is joined by name.
CREATE TABLE cities (city nvarchar(40) NOT NULL, zone int) {WITH (DISTRIBUTION = REPLICATE) => };
SELECT name, below(length(name), 1, 4) FROM (SELECT DISTINCT city(i) AS name FROM range(10000) t(i)) ORDER BY name
GO
-- bands: Ranges of amounts.
CREATE TABLE bands (band int NOT NULL, low decimal(12,2), high decimal(12,2)) {WITH (DISTRIBUTION = REPLICATE) => };
SELECT i, i * 50, i * 50 + 49.99 FROM range(100) t(i)
GO
-- rates: Each currency's rate in each week.
CREATE TABLE rates (currency char(3) NOT NULL, valid_from date, valid_to date, rate decimal(9,4)) {WITH (DISTRIBUTION = REPLICATE) => };
SELECT in_turn(i, 'EUR,USD,GBP,CHF,BRL'), DATE '2021-01-01' + CAST(i // 5 * 7 AS int), DATE '2021-01-08' + CAST(i // 5 * 7 AS int), 0.5 + below(i, 1, 15000) * 0.0001
FROM range(5 * 210) t(i)
GO
-- tickets: Four years of them.
CREATE TABLE tickets (id bigint NOT NULL, person_id int NOT NULL, opened {datetime2(3) => timestamp} NOT NULL,
  closed {datetime2(3) => timestamp}, due date, city nvarchar(40), author nvarchar(60), status varchar(10), subject nvarchar(200),
  code varchar(20), raw_number varchar(20), raw_date varchar(10), details nvarchar(300), amount decimal(12,2), currency char(3),
  quantity int, score {float => double})
{WITH (DISTRIBUTION = HASH(id)) => };
SELECT i, who, at_time, CASE WHEN below(i, 10, 10) > 0 THEN at_time + to_seconds(60 + skewed(i, 11, 2000000)) END,
  CAST(at_time AS date) + CAST(below(i, 12, 30) AS int), mostly(i, 13, city(i)), person(who), one_of(i, 14, 'closed,closed,closed,open,waiting,rejected'),
  concat_ws(' ', word(i, 15), word(i, 16), word(i, 17), CASE WHEN below(i, 18, 2) = 0 THEN word(i, 19) || ' ' || word(i, 20) END, 'no. ' || below(i, 21, 100000)),
  printf('%s%s-%05d-%s', repeat(' ', below(i, 22, 3)), one_of(i, 23, 'ab,cd,xy,qr,mn'), below(i, 24, 100000), one_of(i, 25, 'eu,us,apac')),
  CASE WHEN below(i, 26, 20) = 0 THEN one_of(i, 27, 'n/a,unknown,12x') ELSE CAST(below(i, 28, 1000000) AS varchar) END,
  CASE WHEN below(i, 29, 50) = 0 THEN 'never' ELSE strftime(at_time, '%Y-%m-%d') END,
  printf('{"channel":"%s","device":{"os":"%s","version":%d},"place":"%s","tags":["%s","%s"]}', one_of(i, 30, 'mail,phone,chat,web'),
    one_of(i, 31, 'linux,android,ios,windows'), below(i, 32, 20), city(i), word(i, 33), word(i, 34)),
  mostly(i, 35, cents(1 + skewed(i, 35, 499999))), one_of(i, 36, 'EUR,USD,GBP,CHF,BRL'), key_of(i, 37, 50), key_of(i, 38, 999999) / 1e6
FROM (SELECT range AS i, skewed(i, 39, people()) AS who,
        TIMESTAMP '2021-01-01' + to_milliseconds(i * (126000000000 // scaled(3000000, 1000)) + below(i, 40, 40000)) AS at_time
      FROM range(scaled(3000000, 1000)))
