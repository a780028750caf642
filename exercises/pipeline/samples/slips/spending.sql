SELECT c.id, COALESCE(SUM(p.amount), 0) FROM customer c LEFT JOIN purchase p ON p.customer_id = c.id GROUP BY c.id
