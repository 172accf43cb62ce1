-- sqlite3 shop.db < shop.sql
PRAGMA page_size = 512;
CREATE TABLE orders (
  order_id    INTEGER PRIMARY KEY,
  placed_on   TEXT    NOT NULL,
  fiscal_year INTEGER NOT NULL,
  status      TEXT    NOT NULL CHECK (status IN ('paid', 'refunded', 'cancelled')),
  net_cents   INTEGER NOT NULL,
  cost_cents  INTEGER NOT NULL
);
INSERT INTO orders VALUES
  (1, '2025-11-03', 2025, 'paid',      18000,  7400),
  (2, '2025-12-19', 2025, 'paid',       9550,  4100),
  (3, '2026-01-12', 2026, 'paid',      12000,  5200),
  (4, '2026-02-27', 2026, 'refunded',   6500,  2900),
  (5, '2026-03-08', 2026, 'paid',      21025,  8800),
  (6, '2026-04-21', 2026, 'cancelled',  3000,     0),
  (7, '2026-05-30', 2026, 'paid',       6975,  3000);
