-- description: What collectors got from each sender, and what they lost
-- parameter: limit count = 20: How many rows to show

SELECT input, sender, sum(received) AS received, sum(sequence_gaps) AS sequence_gaps,
       sum(missing_templates) AS missing_templates, sum(kernel_drops) AS kernel_drops, sum(queue_drops) AS queue_drops,
       sum(refused) AS refused, sum(sample_drops) AS sample_drops, max(ts) AS last_seen
FROM senders
GROUP BY input, sender
ORDER BY received DESC, input, sender
LIMIT ${limit}
