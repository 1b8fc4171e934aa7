CREATE TABLE orders (
    id TEXT PRIMARY KEY,
    customer_name TEXT NOT NULL,
    customer_email TEXT NOT NULL,
    item TEXT NOT NULL,
    total REAL NOT NULL,
    status TEXT NOT NULL,
    created_at TEXT NOT NULL
);
CREATE TABLE refunds (
    id INTEGER PRIMARY KEY,
    order_id TEXT NOT NULL UNIQUE REFERENCES orders,
    amount REAL NOT NULL,
    reason TEXT NOT NULL,
    created_at TEXT NOT NULL DEFAULT (datetime())
);
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    recipient TEXT NOT NULL,
    template TEXT NOT NULL,
    order_id TEXT NOT NULL REFERENCES orders,
    subject TEXT NOT NULL,
    created_at TEXT NOT NULL DEFAULT (datetime())
);
CREATE TABLE tickets (
    id INTEGER PRIMARY KEY,
    order_id TEXT NOT NULL REFERENCES orders,
    priority TEXT NOT NULL,
    summary TEXT,
    created_at TEXT NOT NULL DEFAULT (datetime())
);

WITH RECURSIVE numbers (n) AS (SELECT 4560 UNION ALL SELECT n + 1 FROM numbers WHERE n < 4599),
    goods (place, item, price) AS (
        VALUES (0, 'Desk lamp', 34.5), (1, 'Wool blanket', 79), (2, 'Ceramic teapot', 42.9), (3, 'Garden shears', 18.75),
            (4, 'Wall clock', 56)
    )
INSERT INTO orders
SELECT n, 'Customer ' || (n - 4559), 'customer' || (n - 4559) || '@example.com', item, price,
    CASE WHEN n < 4588 THEN 'delivered' WHEN n < 4594 THEN 'shipped' ELSE 'pending' END,
    datetime('now', ((n - 4599) * 16) || ' hours')
FROM numbers JOIN goods ON place = n % 5;
