-- Functions that macros.sql and the reports need, and that Spark lacks or names differently. duckdb.sql does the same
-- for DuckDB.

CREATE MACRO epoch_us(ts) AS unix_micros(CAST(ts AS TIMESTAMP));

CREATE MACRO to_seconds(seconds) AS INTERVAL 1 SECOND * CAST(seconds AS DOUBLE);

CREATE MACRO starts_with(text, prefix) AS startswith(text, prefix);

CREATE MACRO error(message) AS raise_error(message);

CREATE MACRO nearest_integer(number) AS CAST(rint(number) AS BIGINT);

CREATE MACRO time_floor(ts, seconds) AS
    timestamp_micros(epoch_us(ts) - pmod(epoch_us(ts), nearest_integer(CAST(seconds AS DOUBLE) * 1000000)));

CREATE MACRO time_range(first_ts, end_ts, seconds) AS
    sequence(first_ts, end_ts - INTERVAL 1 MICROSECOND, to_seconds(seconds));

CREATE MACRO keep_two_groups(text, pattern) AS regexp_replace(text, pattern, '$1$2');
