-- description: Users and views for each web page, with the images, scripts and styles that it loaded
-- parameter: order choice = users: What to rank by
--   users
--   views
--   requests
--   bytes: body_bytes
-- parameter: limit count = 20: How many rows to show
-- chart: bars ${order}

WITH requests AS (
    SELECT ts, client_ip, request_url(host, uri, server_ip, server_port) AS url,
           canonical_url(nullif(referrer, '')) AS referrer,
           coalesce(response_length, 0) AS body_bytes,
           CASE WHEN nullif(referrer, '') IS NULL THEN false
                WHEN status IN (204, 301, 302, 303, 307, 308) THEN true
                WHEN status BETWEEN 200 AND 299 AND content_type IS NOT NULL
                    THEN lower(content_type) NOT IN ('text/html', 'application/xhtml+xml', 'application/pdf')
                -- Otherwise judge by the file extension. An error's content type describes the error page, and a cached
                -- or missing response has no content type.
                ELSE regexp_extract(lower(uri), '^[^?]*[.]([a-z0-9]+)([?]|\z)', 1) IN (
                    'css', 'js', 'mjs', 'json', 'xml', 'png', 'jpg', 'jpeg', 'gif', 'webp', 'avif', 'svg', 'ico',
                    'woff', 'woff2', 'ttf', 'otf', 'eot', 'swf', 'mp3', 'mp4', 'webm')
           END AS is_content
    FROM http
    WHERE uri IS NOT NULL AND method <> 'CONNECT'
),
-- A style sheet is the referrer of its own fonts and images. They belong to the page that first loaded it.
loaders AS (
    SELECT client_ip, url, referrer AS page,
           row_number() OVER (PARTITION BY client_ip, url ORDER BY ts, referrer) AS place
    FROM requests
    WHERE is_content AND url LIKE '%.css%'
),
uses AS (
    SELECT url AS page, client_ip, 1 AS views, 1 AS requests, body_bytes FROM requests WHERE NOT is_content
    UNION ALL
    -- Following a link adds no request to the referring page, but it shows that the user was on that page.
    SELECT referrer, client_ip, 0, 0, 0 FROM requests WHERE NOT is_content AND referrer IS NOT NULL
    UNION ALL
    SELECT coalesce(loaders.page, content.referrer), content.client_ip, 0, 1, body_bytes
    FROM requests AS content
    LEFT JOIN loaders ON loaders.client_ip = content.client_ip AND loaders.url = content.referrer AND place = 1
    WHERE is_content
),
readers AS (
    -- Someone who names a page as referrer has seen it, even if its own request was not captured.
    SELECT page, client_ip, greatest(sum(views), 1) AS views, sum(requests) AS requests, sum(body_bytes) AS body_bytes
    FROM uses
    GROUP BY page, client_ip
),
pages AS (
    SELECT page, count(*) AS users, sum(views) AS views, sum(requests) AS requests, sum(body_bytes) AS body_bytes
    FROM readers
    GROUP BY page
)
SELECT users, views, requests, body_bytes, page
FROM pages
ORDER BY ${order} DESC, views DESC, requests DESC, page
LIMIT ${limit}
