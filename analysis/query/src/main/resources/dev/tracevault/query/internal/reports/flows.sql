-- description: The five-tuples of each window, largest first
-- parameter: window duration = 1m: Length of each window
-- window: ${window}

WITH sums AS (
    SELECT bucket(ts, ${window}) AS window_start, src_ip, src_port, dst_ip, dst_port, protocol,
           sum(bytes) AS bytes, sum(packets) AS packets
    FROM builtin.traffic
    GROUP BY window_start, src_ip, src_port, dst_ip, dst_port, protocol
)
SELECT window_start, src_ip, src_port, dst_ip, dst_port, protocol_name(protocol) AS protocol, bytes, packets
FROM sums
ORDER BY window_start, bytes DESC, src_ip, src_port, dst_ip, dst_port, protocol
