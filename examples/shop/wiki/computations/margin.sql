SELECT printf('%.1f', 100.0 * SUM(net_cents - cost_cents) / SUM(net_cents)) AS margin
FROM orders
WHERE status = 'paid'
  AND fiscal_year = :year
