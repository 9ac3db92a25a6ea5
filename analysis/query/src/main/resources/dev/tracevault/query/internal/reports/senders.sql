-- description: What collectors got from each sender, what they lost, and how far its clock is off
-- parameter: limit count = 20: How many rows to show

SELECT input, sender, sum(received) AS received, sum(sequence_gaps) AS sequence_gaps,
       sum(missing_templates) AS missing_templates, sum(kernel_drops) AS kernel_drops, sum(queue_drops) AS queue_drops,
       sum(refused) AS refused, sum(sample_drops) AS sample_drops, max(ts) AS last_seen,
       sum(set_aside) AS set_aside,
       max_by(clock_offset_seconds, CASE WHEN clock_offset_seconds IS NOT NULL THEN ts END) AS clock_offset_seconds
FROM senders
GROUP BY input, sender
ORDER BY received DESC, input, sender
LIMIT ${limit}
