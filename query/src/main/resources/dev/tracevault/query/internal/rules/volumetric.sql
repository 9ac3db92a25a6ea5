-- description: An address receives far more than it did before
-- severity: medium
-- technique: T1498
-- subject: victim
-- parameter: megabits number = 100: The least rate over a window, in Mbit/s
-- parameter: factor number = 10: How many times its baseline that must be
-- parameter: window duration = 1m: Length of the window
-- parameter: baseline duration = 1h: How far back the baseline goes
-- parameter: history duration = 10m: How much earlier traffic, to any address, a baseline needs

WITH spans AS (
    -- A clock that jumped could make one flow last for years.
    SELECT dst_ip, ts, least(greatest(ts, end_ts), ts + INTERVAL 1 HOUR) AS end_ts, bytes
    FROM flows
    WHERE dst_ip IN (SELECT dst_ip FROM flows GROUP BY dst_ip HAVING sum(bytes) * 8e-6 >= ${megabits} * ${window})
      AND NOT ${allowed src_ip}
),
-- The window slides in sixths of its length.
pieces AS (
    SELECT *, explode(buckets(ts, end_ts, ${window} / 6)) AS step FROM spans
),
steps AS (
    SELECT dst_ip, step, sum(bucket_share(bytes, ts, end_ts, step, ${window} / 6)) AS bytes
    FROM pieces
    GROUP BY dst_ip, step
),
sums AS (
    SELECT dst_ip, step + to_seconds(${window} / 6) AS end_ts,
           sum(bytes) OVER (PARTITION BY dst_ip ORDER BY nearest_integer(epoch_us(step) * 6e-6 / ${window})
                            RANGE BETWEEN 5 PRECEDING AND CURRENT ROW) AS recent_bytes,
           sum(bytes) OVER (PARTITION BY dst_ip ORDER BY step
                            RANGE BETWEEN INTERVAL ${baseline} SECOND PRECEDING AND CURRENT ROW) AS all_bytes,
           least((epoch_us(step) - (SELECT epoch_us(min(ts)) FROM flows)) / 1e6, ${baseline}) - ${window} * 5 / 6 AS seconds_before
    FROM steps
),
rates AS (
    SELECT dst_ip, end_ts, recent_bytes * 8e-6 / ${window} AS megabits,
           (all_bytes - recent_bytes) * 8e-6 / nullif(seconds_before, 0) AS baseline_megabits
    FROM sums
    WHERE seconds_before >= ${history}
)
SELECT dst_ip AS subject, end_ts - to_seconds(${window}) AS ts, end_ts,
       round_to(megabits, 1) AS megabits, round_to(baseline_megabits, 1) AS baseline_megabits
FROM rates
WHERE megabits >= ${megabits} AND megabits >= ${factor} * baseline_megabits

-- evidence
SELECT src_ip, protocol_name(protocol) AS protocol, sum(bytes) AS bytes, sum(packets) AS packets, count(*) AS flows
FROM flows
WHERE dst_ip = ${subject} AND ts BETWEEN ${ts} - INTERVAL 1 HOUR AND ${end_ts} AND greatest(ts, end_ts) >= ${ts}
GROUP BY src_ip, flows.protocol
ORDER BY bytes DESC, src_ip
