-- description: The URLs that most often gave an HTTP status of 400 or more
-- parameter: limit count = 20: How many rows to show

WITH errors AS (
    SELECT ts, client_ip, server_ip, status, method, request_url(host, uri, server_ip, server_port) AS url
    FROM http
    WHERE status >= 400
)
SELECT status, count(*) AS responses, count(DISTINCT client_ip) AS users, max(ts) AS last_seen, server_ip, method, url
FROM errors
GROUP BY status, server_ip, method, url
ORDER BY responses DESC, status, url, method, server_ip
LIMIT ${limit}
