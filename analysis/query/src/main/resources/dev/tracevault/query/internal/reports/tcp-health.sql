-- description: TCP connections, failures, round-trip times and retransmissions over time
-- parameter: window duration = 1m: Length of each window
-- window: ${window}
-- chart: bars connections

WITH parts AS (
    -- A connection and its handshake count in the window where the connection began. Its segments count in the windows
    -- where they were sent.
    SELECT ts, ts = whole_ts AS begins, state, CASE WHEN ts = whole_ts THEN handshake_rtt_us END AS rtt_us,
           retransmissions, segments
    FROM connections
    WHERE protocol = 6
)
SELECT bucket(ts, ${window}) AS window_start, count(*) FILTER (WHERE begins) AS connections,
       count(*) FILTER (WHERE begins AND state = 'unanswered') AS unanswered,
       count(*) FILTER (WHERE begins AND state = 'refused') AS refused,
       CAST(percentile_disc(0.5) WITHIN GROUP (ORDER BY rtt_us) AS BIGINT) AS rtt_p50_us,
       CAST(percentile_disc(0.95) WITHIN GROUP (ORDER BY rtt_us) AS BIGINT) AS rtt_p95_us,
       round_to(100 * sum(retransmissions) / nullif(sum(segments), 0), 3) AS retransmitted_percent
FROM parts
GROUP BY window_start
ORDER BY window_start
