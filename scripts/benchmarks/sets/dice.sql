-- The generators' random numbers. Each depends only on a row's number and a salt, so a scale always gives the same rows.
CREATE MACRO scaled(count, fewest) AS greatest(CAST(count * $(scale) AS bigint), fewest);
CREATE MACRO below(i, salt, bound) AS CAST(hash(CAST(i AS bigint) * 1000 + salt) >> 1 AS bigint) % bound;
CREATE MACRO key_of(i, salt, count) AS 1 + below(i, salt, count);
-- The lowest numbers are by far the most common.
CREATE MACRO skewed(i, salt, bound) AS CAST(floor(pow(below(i, salt, 1000000000) / 1e9, 3) * bound) AS bigint);
CREATE MACRO one_of(i, salt, choices) AS list_extract(string_split(choices, ','), key_of(i, salt, len(string_split(choices, ','))));
CREATE MACRO in_turn(i, choices) AS list_extract(string_split(choices, ','), 1 + i % len(string_split(choices, ',')));
CREATE MACRO mostly(i, salt, given) AS CASE WHEN below(i, salt + 500, 40) > 0 THEN given END;
CREATE MACRO cents(number) AS CAST(number AS decimal(15,0)) * 0.01;
