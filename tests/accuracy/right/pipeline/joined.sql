SELECT c.id,
  CASE WHEN f.store IS NULL THEN NULL
    WHEN COUNT(p.product) = 0 THEN 0
    WHEN COUNT(p.amount) = COUNT(*) THEN SUM(p.amount) END
FROM customer c
LEFT JOIN feed f ON f.store = c.store
LEFT JOIN purchase p ON p.customer_id = c.id
GROUP BY c.id, f.store;
