-- description: TLS connections by server, client fingerprint or version
-- parameter: by choice = server: What to rank
--   server: server, negotiated_version
--   ja4: ja4, offered_version, alpn
--   version: offered_version, negotiated_version
-- parameter: limit count = 20: How many rows to show
-- chart: bars connections

WITH hellos AS (
    -- A client that is told to retry sends a second hello. The first hello describes the client, but the negotiated
    -- version may be on either row.
    SELECT client_ip, coalesce(server_name, server_ip) AS server, version AS offered_version, alpn, ja4,
           max(negotiated_version) OVER (PARTITION BY connection_id) AS negotiated_version,
           row_number() OVER (PARTITION BY connection_id ORDER BY ts, ja4, server_name, version, alpn) AS place
    FROM tls
)
SELECT ${by}, count(*) AS connections, count(DISTINCT client_ip) AS clients,
-- when by: server
       count(DISTINCT ja4) AS fingerprints
-- when by: ja4 version
       count(DISTINCT server) AS servers
-- end
FROM hellos
WHERE place = 1
GROUP BY ${by}
ORDER BY connections DESC, ${by}
LIMIT ${limit}
