-- description: The latest inputs, with what was skipped and whether they were kept as evidence
-- parameter: limit count = 20: How many rows to show

SELECT name, kind, sensor, ts AS first_seen, end_ts AS last_seen, size AS bytes, records, skipped,
       source_id IN (SELECT source_id FROM whole.evidence) AS kept, coalesce(damage, nullif(notes, '{}')) AS notes
FROM sources
ORDER BY ingested_at DESC, ts DESC, source_id
LIMIT ${limit}
