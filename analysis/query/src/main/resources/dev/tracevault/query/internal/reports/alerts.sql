-- description: Suricata's alerts and Zeek's notices, by signature or by address
-- parameter: by choice = signature: What to rank
--   signature: signature, signature_id, logged_by
--   src: src_ip
--   dst: dst_ip
-- parameter: order choice = alerts: What to rank by
--   alerts: alerts DESC, severity NULLS LAST
--   severity: severity NULLS LAST, alerts DESC
-- parameter: limit count = 20: How many rows to show
-- chart: bars alerts

WITH totals AS (
    SELECT ${by}, min(severity) AS severity, count(*) AS alerts, count(CASE WHEN blocked THEN 1 END) AS blocked,
-- when by: signature
           count(DISTINCT src_ip) AS sources, count(DISTINCT dst_ip) AS targets,
-- when by: src
           count(DISTINCT signature) AS signatures, count(DISTINCT dst_ip) AS targets,
-- when by: dst
           count(DISTINCT signature) AS signatures, count(DISTINCT src_ip) AS sources,
-- end
           min(ts) AS first_seen, max(ts) AS last_seen
    FROM alerts
    GROUP BY ${by}
)
SELECT *
FROM totals
ORDER BY ${order}, ${by}
LIMIT ${limit}
