-- description: Bytes, packets, flows, hosts and ports: in all, by IP version and by protocol
-- chart: bars bytes

WITH ends AS (
    -- One pass finds the distinct hosts and ports of both ends.
    SELECT ipv6, protocol, coalesce(src_ip, dst_ip) AS host, coalesce(src_port, dst_port) AS port
    FROM (SELECT contains(src_ip, ':') AS ipv6, protocol, src_ip, dst_ip, src_port, dst_port FROM builtin.traffic)
    GROUP BY ipv6, protocol, GROUPING SETS ((src_ip), (dst_ip), (src_port), (dst_port))
),
volumes AS (
    SELECT contains(src_ip, ':') AS ipv6, protocol, sum(bytes) AS bytes, sum(packets) AS packets, count(*) AS flows
    FROM builtin.traffic
    GROUP BY ipv6, protocol
),
facts AS (
    SELECT ipv6, protocol, host, port, 0 AS bytes, 0 AS packets, 0 AS flows FROM ends
    UNION ALL
    SELECT ipv6, protocol, NULL, NULL, bytes, packets, flows FROM volumes
    UNION ALL
    -- This row makes sure that there is a total. Spark's grouping sets give no total row for an empty input.
    SELECT NULL, NULL, NULL, NULL, 0, 0, 0
),
sums AS (
    SELECT CASE WHEN grouping(protocol) = 0 THEN 3 WHEN grouping(ipv6) = 0 THEN 2 ELSE 1 END AS section,
           ipv6, protocol,
           coalesce(sum(bytes), 0) AS bytes,
           coalesce(sum(packets), 0) AS packets,
           coalesce(sum(flows), 0) AS flows,
           count(DISTINCT host) AS hosts,
           count(DISTINCT port) AS ports
    FROM facts
    GROUP BY GROUPING SETS ((), (ipv6), (protocol))
)
SELECT CASE section
           WHEN 1 THEN 'all'
           WHEN 2 THEN CASE ipv6 WHEN true THEN 'IPv6' WHEN false THEN 'IPv4' ELSE 'no address' END
           ELSE coalesce(protocol_name(protocol), 'no protocol')
       END AS traffic,
       bytes, packets, flows, hosts, ports
FROM sums
WHERE section = 1 OR flows > 0
ORDER BY section, ipv6 NULLS LAST, bytes DESC, protocol
