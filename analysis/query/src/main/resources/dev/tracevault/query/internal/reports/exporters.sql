-- description: The devices that exported flows, and their sampling rates
-- parameter: limit count = 20: How many rows to show
-- chart: bars flows

SELECT exporter, sensor, count(*) AS flows, sum(bytes) + coalesce(sum(reverse_bytes), 0) AS bytes,
       max(sampling_rate) AS sampling_rate, max(greatest(ts, end_ts)) AS last_seen
FROM flows
WHERE exporter IS NOT NULL OR exported_packets IS NOT NULL OR exported_bytes IS NOT NULL
GROUP BY exporter, sensor
ORDER BY flows DESC, exporter, sensor
LIMIT ${limit}
