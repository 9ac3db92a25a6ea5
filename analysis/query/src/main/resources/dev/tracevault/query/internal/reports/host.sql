-- description: One address's connections, flows, lookups, HTTP, TLS and logins, in time order
-- parameter: address address: The host
-- parameter: order choice = oldest: What comes first
--   oldest: ASC
--   newest: DESC
-- only host: ${address}

WITH activity AS (
    SELECT whole_ts AS ts, 'connection' AS event, client_ip, server_ip, server_port, server_name,
           concat_ws(' ', protocol_name(protocol), service, state) AS detail, client_bytes, server_bytes,
           connection_id
    FROM connections
    WHERE ${address} IN (client_ip, server_ip)
    UNION ALL
    SELECT ts, 'http', client_ip, server_ip, server_port, url_host(host),
           concat_ws(' ', method, request_url(host, uri, server_ip, server_port),
                     coalesce(CAST(status AS STRING), 'unanswered')),
           NULL, NULL, connection_id
    FROM http
    WHERE ${address} IN (client_ip, server_ip)
    UNION ALL
    SELECT ts, 'tls', client_ip, server_ip, server_port, server_name,
           concat_ws(' ', server_name, coalesce(negotiated_version, 'offered ' || version), ja4), NULL, NULL, connection_id
    FROM tls
    WHERE ${address} IN (client_ip, server_ip)
    UNION ALL
    SELECT ts, CASE WHEN ${address} IN (client_ip, server_ip) THEN 'dns' ELSE 'resolved' END,
           client_ip, server_ip, server_port, NULL,
           concat_ws(' ', type, name, CASE WHEN has_response THEN response_code ELSE 'unanswered' END, answers),
           NULL, NULL, connection_id
    FROM dns
    WHERE ${address} IN (client_ip, server_ip) OR array_contains(split(answers, ','), ${address})
    UNION ALL
    SELECT whole_ts, 'flow', src_ip, dst_ip, server_port, NULL, concat_ws(' ', protocol_name(protocol), firewall_event),
           bytes, NULL, NULL
    -- Only exported flows are listed here, because captured traffic is already listed as connections.
    FROM builtin.traffic_captures_first
    WHERE ${address} IN (src_ip, dst_ip) AND is_exported
    UNION ALL
    SELECT ts, 'login', src_ip, NULL, NULL, host,
           concat_ws(' ', service, outcome, reason, CASE WHEN attempts > 1 THEN attempts || ' times' END,
                     'as ' || user_name),
           NULL, NULL, NULL
    FROM auth
    WHERE src_ip = ${address}
),
events AS (
    SELECT ts, event,
           CASE WHEN client_ip = ${address} THEN 'to' WHEN event = 'resolved' THEN 'by' ELSE 'from' END AS direction,
           CASE WHEN client_ip = ${address} THEN server_ip ELSE client_ip END AS peer,
           CASE WHEN client_ip = ${address} THEN server_name END AS server_name,
           server_port, detail, client_bytes + coalesce(server_bytes, 0) AS bytes,
           CASE WHEN client_ip = ${address} THEN client_bytes ELSE server_bytes END AS sent_bytes,
           CASE WHEN client_ip = ${address} THEN server_bytes ELSE client_bytes END AS received_bytes,
           connection_id
    FROM activity
),
answered AS (
    SELECT ts + coalesce(latency_us, 0) * INTERVAL 1 MICROSECOND AS ts, explode(split(answers, ',')) AS peer,
           client_ip, name
    FROM whole.dns
    WHERE name IS NOT NULL
),
-- To find the latest DNS answer before each event, sort the answers in among each peer's events. A join on "earlier
-- than" would take quadratic time.
merged AS (
    SELECT *, NULL AS own_name, NULL AS any_name FROM events
    UNION ALL
    SELECT ts, NULL, NULL, peer, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
           min(name) FILTER (WHERE client_ip = ${address}), min(name)
    FROM answered
    WHERE peer IN (SELECT peer FROM events)
    GROUP BY ts, peer
),
named AS (
    SELECT ts, event, direction, peer, server_port, detail, bytes, sent_bytes, received_bytes, connection_id,
           coalesce(server_name,
                    max_by(own_name, CASE WHEN own_name IS NOT NULL THEN ts END) OVER so_far,
                    max_by(any_name, CASE WHEN any_name IS NOT NULL THEN ts END) OVER so_far) AS peer_name
    FROM merged
    WINDOW so_far AS (PARTITION BY peer ORDER BY ts)
)
SELECT ts, event, direction, peer, peer_name, server_port, bytes, sent_bytes, received_bytes, detail, connection_id
FROM named
WHERE event IS NOT NULL
ORDER BY ts ${order}, event, direction, peer, server_port, detail, peer_name, bytes, connection_id
