SELECT who, CASE WHEN COUNT(paid) = COUNT(*) THEN SUM(paid) END
FROM (
  SELECT customer_id AS who, amount AS paid FROM purchase
  UNION ALL SELECT id, (SELECT 0 FROM feed WHERE feed.store = customer.store) FROM customer
)
GROUP BY who
