-- description: Failed and accepted logins over time
-- parameter: window duration = 1h: Length of each window
-- chart: bars failed

SELECT bucket(ts, ${window}) AS window_start,
       sum(CASE WHEN outcome = 'failed' THEN attempts ELSE 0 END) AS failed,
       sum(CASE WHEN outcome = 'accepted' THEN attempts ELSE 0 END) AS accepted
FROM auth
GROUP BY window_start
ORDER BY window_start
