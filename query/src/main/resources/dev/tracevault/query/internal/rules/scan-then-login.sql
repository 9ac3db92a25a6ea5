-- description: An address scans the network and then tries to log in; critical if it guesses its way in
-- severity: high
-- technique: T1133
-- parameter: probes count = 50: Different hosts and TCP ports probed in a burst
-- parameter: burst duration = 5m: Length of that burst
-- parameter: window duration = 4h: How long before the login it may be

WITH probes AS (
    SELECT ts, src_ip,
           is_new(ts, lag(ts) OVER (PARTITION BY src_ip, dst_ip, dst_port ORDER BY ts), ${burst}) AS new_probe
    FROM flows
    -- Monitoring hosts ping and poll, and also log in. Any sampled SYN looks unanswered.
    WHERE protocol = 6 AND coalesce(sampling_rate, 1) = 1
      AND is_probe(protocol, tcp_flags, packets, src_port, dst_port, icmp_type) AND src_ip IN (SELECT src_ip FROM auth)
),
bursts AS (
    SELECT src_ip, ts, min(ts) OVER recent AS first_ts, sum(new_probe) OVER recent AS probes
    FROM probes
    WINDOW recent AS (PARTITION BY src_ip ORDER BY ts RANGE BETWEEN INTERVAL ${burst} SECOND PRECEDING AND CURRENT ROW)
),
events AS (
    SELECT src_ip, ts, first_ts, probes, 0 AS failed, 0 AS logged_in FROM bursts WHERE probes >= ${probes}
    UNION ALL
    SELECT src_ip, ts, NULL, NULL, CASE WHEN outcome = 'failed' THEN attempts ELSE 0 END,
           CASE WHEN outcome = 'accepted' THEN attempts ELSE 0 END
    FROM auth
    WHERE src_ip IS NOT NULL
),
windows AS (
    SELECT src_ip, min(first_ts) OVER recent AS scanned_ts, ts AS end_ts, failed, logged_in,
           max(probes) OVER recent AS probes, sum(failed) OVER recent AS failures, sum(logged_in) OVER recent AS accepted
    FROM events
    WINDOW recent AS (PARTITION BY src_ip ORDER BY ts RANGE BETWEEN INTERVAL ${window} SECOND PRECEDING AND CURRENT ROW)
)
SELECT src_ip AS subject, CASE WHEN logged_in > 0 AND failures > 0 THEN 'critical' END AS severity,
       scanned_ts AS ts, end_ts, probes, failures, accepted
FROM windows
WHERE failed + logged_in > 0 AND probes IS NOT NULL

-- evidence
SELECT min(ts) AS ts, dst_ip AS host, 'probes of ' || count(DISTINCT dst_port) || ' ports' AS detail
FROM flows
WHERE src_ip = ${subject} AND is_probe(protocol, tcp_flags, packets, src_port, dst_port, icmp_type)
  AND ts BETWEEN ${ts} AND ${end_ts}
GROUP BY dst_ip
UNION ALL
SELECT ts, host, concat_ws(' ', service, outcome, 'as ' || user_name)
FROM auth
WHERE src_ip = ${subject} AND ts BETWEEN ${ts} AND ${end_ts}
ORDER BY ts
