-- description: The busiest addresses, pairs, five-tuples, subnets, services, observers, AS numbers or countries
-- parameter: by choice = src: What to rank
--   src: src_ip
--   dst: dst_ip
--   host
--   pair: src_ip, dst_ip
--   flow: src_ip, src_port, dst_ip, dst_port, protocol
--   subnet
--   dst-subnet: dst_subnet
--   port: dst_port
--   service
--   protocol
--   sensor
--   exporter
--   interface: exporter, interface
--   as: "as"
--   country
-- parameter: order choice = bytes: What to rank by
--   bytes
--   packets
--   flows
-- parameter: limit count = 10: How many rows to show
-- keeps top: ${limit} ${by} by ${order}
-- chart: bars ${order}

-- when by: src dst pair flow port service protocol sensor exporter
WITH counted AS (
    SELECT src_ip, src_port, dst_ip, dst_port, protocol_name(protocol) AS protocol, server_port AS service,
           sensor, exporter, bytes, packets,
-- when by: flow
           -- Five-tuples seldom repeat, so adding them up beforehand would not pay.
           1 AS flows
    FROM builtin.traffic
-- when by: src dst pair port service protocol
           flows
    FROM summed.traffic
-- when by: sensor exporter
           flows
    FROM summed.traffic_per_${by}
-- when by: src dst pair flow port service protocol sensor exporter
)
SELECT ${by}, sum(bytes) AS bytes, sum(packets) AS packets, sum(flows) AS flows
FROM counted
-- when by: host
WITH ends AS (
    -- A flow counts for both of its ends, but only once for a host that talks to itself.
    SELECT src_ip AS host, bytes, packets, flows FROM summed.traffic
    UNION ALL
    SELECT dst_ip AS host, bytes, packets, flows FROM summed.traffic WHERE dst_ip IS DISTINCT FROM src_ip
)
SELECT host, sum(bytes) AS bytes, sum(packets) AS packets, sum(flows) AS flows
FROM ends
-- when by: subnet
WITH addresses AS (
    SELECT src_ip AS address,
-- when by: dst-subnet
WITH addresses AS (
    SELECT dst_ip AS address,
-- when by: subnet dst-subnet
           sum(bytes) AS bytes, sum(packets) AS packets, sum(flows) AS flows
    FROM summed.traffic
    GROUP BY address
)
SELECT subnet(address, 24, 64) AS ${by}, sum(bytes) AS bytes, sum(packets) AS packets, sum(flows) AS flows
FROM addresses
-- when by: interface
WITH sides AS (
    SELECT exporter, in_interface AS interface, bytes, packets, flows,
           CASE WHEN in_interface IS NULL THEN 0 ELSE bytes END AS in_bytes, 0 AS out_bytes
    FROM summed.traffic_per_in_interface
    WHERE in_interface IS NOT NULL OR out_interface IS NULL
    UNION ALL
    SELECT exporter, out_interface, bytes, packets, flows, 0, bytes
    FROM summed.traffic_per_out_interface
    WHERE out_interface IS NOT NULL
)
SELECT exporter, interface, sum(bytes) AS bytes, sum(packets) AS packets, sum(flows) AS flows,
       sum(in_bytes) AS in_bytes, sum(out_bytes) AS out_bytes
FROM sides
-- when by: as
WITH located AS (
    SELECT coalesce(nullif(src_as, 0), try_asn(src_ip)) AS sender, coalesce(nullif(dst_as, 0), try_asn(dst_ip)) AS receiver,
-- when by: country
WITH located AS (
    SELECT geo_country(src_ip) AS sender, geo_country(dst_ip) AS receiver,
-- when by: as country
           sum(bytes) AS bytes, sum(packets) AS packets, sum(flows) AS flows
    FROM summed.traffic
    GROUP BY sender, receiver
),
-- A flow counts once for each known end. It counts only once if both ends are the same or both are unknown.
ends AS (
    SELECT sender AS ${by}, bytes, packets, flows, bytes AS sent_bytes,
           CASE WHEN receiver IS NOT DISTINCT FROM sender THEN bytes ELSE 0 END AS received_bytes
    FROM located
    WHERE sender IS NOT NULL OR receiver IS NULL
    UNION ALL
    SELECT receiver, bytes, packets, flows, 0, bytes
    FROM located
    WHERE receiver IS NOT NULL AND receiver IS DISTINCT FROM sender
)
SELECT ${by}, sum(bytes) AS bytes, sum(packets) AS packets, sum(flows) AS flows,
       sum(sent_bytes) AS sent_bytes, sum(received_bytes) AS received_bytes
FROM ends
-- end
GROUP BY ${by}
ORDER BY ${order} DESC, ${by}
LIMIT ${limit}
