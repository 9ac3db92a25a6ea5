-- description: Each TCP server's connections, failures, round-trip times and retransmissions
-- parameter: order choice = connections: What to rank by
--   connections
--   failures: unanswered + refused
--   rtt: rtt_p95_us
--   retransmissions: retransmitted_percent
--   out-of-order: out_of_order_percent
-- parameter: limit count = 20: How many rows to show

WITH servers AS (
    SELECT server_ip, server_port,
           count(*) AS connections,
           count(*) FILTER (WHERE state = 'unanswered') AS unanswered,
           count(*) FILTER (WHERE state = 'refused') AS refused,
           CAST(percentile_disc(0.5) WITHIN GROUP (ORDER BY handshake_rtt_us) AS BIGINT) AS rtt_p50_us,
           CAST(percentile_disc(0.95) WITHIN GROUP (ORDER BY handshake_rtt_us) AS BIGINT) AS rtt_p95_us,
           round_to(100 * sum(retransmissions) / nullif(sum(segments), 0), 3) AS retransmitted_percent,
           round_to(100 * sum(out_of_order) / nullif(sum(segments), 0), 3) AS out_of_order_percent
    FROM connections
    WHERE protocol = 6
    GROUP BY server_ip, server_port
),
requested_names AS (
    SELECT server_ip, server_port, server_name,
           row_number() OVER (PARTITION BY server_ip, server_port ORDER BY count(*) DESC, server_name) AS place
    FROM connections
    WHERE protocol = 6 AND server_name IS NOT NULL
    GROUP BY server_ip, server_port, server_name
),
-- A server that never answers is sent no HTTP or TLS name, so use the name that resolved to it.
resolved_names AS (
    SELECT address, name, row_number() OVER (PARTITION BY address ORDER BY count(*) DESC, name) AS place
    FROM (SELECT explode(split(answers, ',')) AS address, name FROM unfiltered.dns WHERE name IS NOT NULL)
    GROUP BY address, name
)
SELECT servers.server_ip, servers.server_port AS port, coalesce(requested.server_name, resolved.name) AS name,
       connections, unanswered, refused, rtt_p50_us, rtt_p95_us, retransmitted_percent, out_of_order_percent
FROM servers
LEFT JOIN requested_names AS requested
    ON requested.server_ip = servers.server_ip AND requested.server_port = servers.server_port AND requested.place = 1
LEFT JOIN resolved_names AS resolved ON resolved.address = servers.server_ip AND resolved.place = 1
ORDER BY ${order} DESC, servers.server_ip, port
LIMIT ${limit}
