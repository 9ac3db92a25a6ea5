-- description: TCP connections, failures, round-trip times and retransmissions over time
-- parameter: window duration = 1m: Length of each window
-- chart: bars connections

SELECT bucket(ts, ${window}) AS window_start, count(*) AS connections,
       count(*) FILTER (WHERE state = 'unanswered') AS unanswered,
       count(*) FILTER (WHERE state = 'refused') AS refused,
       CAST(percentile_disc(0.5) WITHIN GROUP (ORDER BY handshake_rtt_us) AS BIGINT) AS rtt_p50_us,
       CAST(percentile_disc(0.95) WITHIN GROUP (ORDER BY handshake_rtt_us) AS BIGINT) AS rtt_p95_us,
       round_to(100 * sum(retransmissions) / nullif(sum(segments), 0), 3) AS retransmitted_percent
FROM connections
WHERE protocol = 6
GROUP BY window_start
ORDER BY window_start
