-- description: Each client's HTTP requests, in time order

SELECT client_ip, ts, method, status, response_length AS body_bytes,
       request_url(host, uri, server_ip, server_port) AS url
FROM http
WHERE method IS NOT NULL
ORDER BY client_ip, ts, url, method, status, body_bytes
