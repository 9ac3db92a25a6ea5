-- description: Bytes, packets, flows and rates over time, with the peak, mean and 95th-percentile rate
-- parameter: window duration = 1m: Length of each window
-- parameter: by choice = none: What to give a series each
--   none
--   src: src_ip
--   dst: dst_ip
--   host
--   pair
--   subnet
--   dst-subnet: dst_subnet
--   port: dst_port
--   service
--   protocol
--   sensor
--   exporter
--   interface
--   as: "as"
--   country
-- parameter: series count = 10: How many of them to show apart, before the rest as 'other'
-- window: ${window}
-- chart: sparkline bytes
-- summary by ${by}: peak_bits_per_second mean_bits_per_second p95_bits_per_second

WITH parts AS (
-- when by: none
    SELECT ts, bytes, packets, flows, 'all' AS label FROM summed.traffic
-- when by: src dst port
    SELECT ts, bytes, packets, flows, ${by} AS label FROM summed.traffic
-- when by: pair
    SELECT ts, bytes, packets, flows, src_ip || ' > ' || dst_ip AS label FROM summed.traffic
-- when by: subnet
    SELECT ts, bytes, packets, flows, subnet(src_ip, 24, 64) AS label FROM summed.traffic
-- when by: dst-subnet
    SELECT ts, bytes, packets, flows, subnet(dst_ip, 24, 64) AS label FROM summed.traffic
-- when by: service
    SELECT ts, bytes, packets, flows, server_port AS label FROM summed.traffic
-- when by: protocol
    SELECT ts, bytes, packets, flows, protocol_name(protocol) AS label FROM summed.traffic
-- when by: sensor exporter
    SELECT ts, bytes, packets, flows, ${by} AS label FROM summed.traffic_per_${by}
-- when by: interface
    SELECT ts, bytes, packets, flows, concat_ws(' ', exporter, in_interface || ' in') AS label
    FROM summed.traffic_per_in_interface
    WHERE in_interface IS NOT NULL OR out_interface IS NULL
    UNION ALL
    SELECT ts, bytes, packets, flows, concat_ws(' ', exporter, out_interface || ' out')
    FROM summed.traffic_per_out_interface
    WHERE out_interface IS NOT NULL
-- when by: host
    WITH ends AS (SELECT ts, bytes, packets, flows, src_ip AS sender, dst_ip AS receiver FROM summed.traffic)
-- when by: as
    WITH ends AS (
        SELECT ts, bytes, packets, flows, coalesce(nullif(src_as, 0), try_asn(src_ip)) AS sender,
               coalesce(nullif(dst_as, 0), try_asn(dst_ip)) AS receiver
        FROM summed.traffic)
-- when by: country
    WITH ends AS (SELECT ts, bytes, packets, flows, geo_country(src_ip) AS sender, geo_country(dst_ip) AS receiver FROM summed.traffic)
-- when by: host as country
    -- A flow counts once for each known end. It counts only once if both ends are the same or both are unknown.
    SELECT ts, bytes, packets, flows, sender AS label FROM ends WHERE sender IS NOT NULL OR receiver IS NULL
    UNION ALL
    SELECT ts, bytes, packets, flows, receiver FROM ends WHERE receiver IS NOT NULL AND receiver IS DISTINCT FROM sender
-- end
),
labelled AS (
    SELECT bucket(ts, ${window}) AS window_start, label, sum(bytes) AS bytes, sum(packets) AS packets, sum(flows) AS flows
    FROM parts
    GROUP BY window_start, label
),
leaders AS (
    SELECT label, coalesce(nullif(CAST(label AS STRING), ''), 'none') AS series, sum(bytes) AS bytes
    FROM labelled
    GROUP BY label
    ORDER BY bytes DESC, series
    LIMIT ${series}
),
busy AS (
    SELECT window_start, coalesce(leaders.series, 'other') AS series, sum(labelled.bytes) AS bytes,
           sum(packets) AS packets, sum(flows) AS flows,
           -- The range may cover only part of its first and last window.
           (epoch_us(least(window_start + to_seconds(${window}), ${to})) - epoch_us(greatest(window_start, ${from}))) / 1e6 AS seconds
    FROM labelled LEFT JOIN leaders ON labelled.label IS NOT DISTINCT FROM leaders.label
    GROUP BY window_start, leaders.series
),
-- The rates are over every window from the first with traffic to the last, empty ones included.
span AS (
    SELECT (epoch_us(max(window_start)) - epoch_us(min(window_start))) / 1e6 / ${window} + 1 AS windows,
           (epoch_us(least(max(window_start) + to_seconds(${window}), ${to})) - epoch_us(greatest(min(window_start), ${from}))) / 1e6
               AS all_seconds
    FROM busy
),
ranked AS (
    SELECT series, bytes, bytes * 8 / seconds AS rate, row_number() OVER (PARTITION BY series ORDER BY bytes / seconds DESC) AS place
    FROM busy
),
rates AS (
    SELECT series, round_to(max(rate), 3) AS peak_bits_per_second,
           round_to(sum(bytes) * 8 / all_seconds, 3) AS mean_bits_per_second,
           round_to(coalesce(max(rate) FILTER (WHERE place > windows - ceil(windows * 95 / 100)), 0), 3) AS p95_bits_per_second
    FROM ranked CROSS JOIN span
    GROUP BY series, all_seconds
-- when by: none
),
followed AS (
    SELECT *, lead(window_start) OVER (ORDER BY window_start) AS next_start FROM busy
),
-- A run of up to 60 empty windows is shown in full. For a longer run, such as after a jump of the clock, only the first
-- empty window is shown.
gaps AS (
    SELECT *,
           CASE WHEN next_start IS NULL THEN window_start
                WHEN next_start <= window_start + 61 * to_seconds(${window}) THEN next_start
                ELSE window_start + 2 * to_seconds(${window})
           END AS shown_until
    FROM followed
),
shown AS (
    SELECT *, explode(buckets(window_start, shown_until, ${window})) AS shown_start
    FROM gaps
),
filled AS (
    SELECT shown_start AS window_start, series, seconds,
           CASE WHEN shown_start = window_start THEN bytes ELSE 0 END AS bytes,
           CASE WHEN shown_start = window_start THEN packets ELSE 0 END AS packets,
           CASE WHEN shown_start = window_start THEN flows ELSE 0 END AS flows
    FROM shown
)
SELECT window_start,
-- when by: src dst host pair subnet dst-subnet port service protocol sensor exporter interface as country
),
filled AS (SELECT * FROM busy)
SELECT window_start, series AS ${by},
-- end
       bytes, packets, flows,
       round_to(bytes * 8 / seconds, 3) AS bits_per_second,
       round_to(packets / seconds, 3) AS packets_per_second,
       peak_bits_per_second, mean_bits_per_second, p95_bits_per_second
FROM filled JOIN rates USING (series)
ORDER BY window_start, bytes DESC, series
