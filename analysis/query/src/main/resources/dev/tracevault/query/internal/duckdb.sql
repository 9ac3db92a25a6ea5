-- Functions that macros.sql and the reports need, and that DuckDB lacks or names differently. spark.sql does the same
-- for Spark.

-- description: One row for each item of a list
CREATE MACRO explode(list) AS unnest(list);

CREATE MACRO time_floor(ts, seconds) AS time_bucket(to_seconds(seconds), ts, TIMESTAMP '1970-01-01');

CREATE MACRO time_range(first_ts, end_ts, seconds) AS range(first_ts, end_ts, to_seconds(seconds));

CREATE MACRO nearest_integer(number) AS CAST(number AS BIGINT);

CREATE MACRO keep_two_groups(text, pattern) AS regexp_replace(text, pattern, '\1\2');
