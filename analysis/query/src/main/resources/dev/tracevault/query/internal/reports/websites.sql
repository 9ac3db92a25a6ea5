-- description: Users, views and bytes for each web host, HTTP and TLS together
-- parameter: order choice = users: What to rank by
--   users
--   views
--   bytes
-- parameter: limit count = 20: How many rows to show
-- chart: bars ${order}

-- A connection's bytes are divided among all of its hosts before the filters apply, so a filter does not change a
-- host's share.
WITH handshakes AS (
    -- A client that is told to retry sends a second hello.
    SELECT connection_id, client_ip, server_ip, min(server_name) AS server_name
    FROM unfiltered.tls
    GROUP BY connection_id, client_ip, server_ip
),
chosen_requests AS (
    SELECT DISTINCT connection_id AS chosen_id,
           coalesce(url_host(request_url(host, uri, server_ip, server_port)), url_host(host), server_ip) AS chosen_host
    FROM http
),
all_views AS (
    SELECT connection_id, requests.client_ip,
           coalesce(url_host(request_url(host, uri, requests.server_ip, server_port)), url_host(host), requests.server_ip) AS host,
           CAST(coalesce(request_length, 0) AS DOUBLE) + coalesce(response_length, 0) AS body_bytes, false AS is_chosen
    FROM unfiltered.http AS requests LEFT JOIN handshakes USING (connection_id)
    -- A proxy's tunnel and the TLS inside it are one view.
    WHERE connection_id IS NOT NULL AND method IS NOT NULL AND (method <> 'CONNECT' OR handshakes.client_ip IS NULL)
    UNION ALL
    SELECT connection_id, handshakes.client_ip,
           coalesce(handshakes.server_name, carriers.server_name, handshakes.server_ip), 0, chosen.connection_id IS NOT NULL
    FROM handshakes
    LEFT JOIN unfiltered.connections AS carriers USING (connection_id)
    LEFT JOIN (SELECT DISTINCT connection_id FROM tls) AS chosen USING (connection_id)
),
visits AS (
    -- Headers are not measured; 500 bytes stand in for those of a request and its response.
    SELECT connection_id, client_ip, host, count(*) AS views, sum(body_bytes + 500) AS weight,
           bool_or(is_chosen OR chosen_id IS NOT NULL) AS is_chosen
    FROM all_views LEFT JOIN chosen_requests ON chosen_id = connection_id AND chosen_host = host
    GROUP BY connection_id, client_ip, host
    UNION ALL
    -- A download can continue into a time range that does not contain its request. Its bytes still count, but it is not
    -- a view.
    SELECT connection_id, client_ip, coalesce(server_name, server_ip), 0, 1, true
    FROM connections ANTI JOIN all_views USING (connection_id)
    WHERE service IN ('http', 'tls') AND (server_name IS NOT NULL OR whole_ts < ts) AND client_bytes + server_bytes > 0
),
-- Hosts share a connection's bytes by weight. Shares are differences of a running total, so they add up exactly.
shares AS (
    SELECT host, visits.client_ip, views, weight, is_chosen,
           coalesce(client_bytes + server_bytes, 0) AS connection_bytes,
           sum(weight) OVER (PARTITION BY connection_id ORDER BY host, visits.client_ip) AS running_weight,
           sum(weight) OVER (PARTITION BY connection_id) AS total_weight
    FROM visits LEFT JOIN unfiltered.connections USING (connection_id)
),
counted AS (
    SELECT host, client_ip, views,
           CAST(round(connection_bytes * running_weight / total_weight)
                - round(connection_bytes * (running_weight - weight) / total_weight) AS BIGINT) AS bytes
    FROM shares
    WHERE is_chosen
    UNION ALL
    -- A web server's own log has no connections, so only the bodies' bytes are known.
    SELECT coalesce(url_host(host), server_ip), client_ip, 1, coalesce(response_length, 0)
    FROM http
    WHERE connection_id IS NULL AND method IS NOT NULL
)
SELECT host, count(DISTINCT client_ip) AS users, sum(views) AS views, sum(bytes) AS bytes
FROM counted
GROUP BY host
ORDER BY ${order} DESC, views DESC, host
LIMIT ${limit}
