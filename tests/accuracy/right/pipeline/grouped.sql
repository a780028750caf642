WITH spent AS (
  SELECT customer_id, SUM(amount) AS total,
    SUM(amount IS NULL) AS lost
  FROM purchase GROUP BY customer_id
)
SELECT id, IIF(store NOT IN (SELECT store FROM feed) OR lost > 0, NULL, COALESCE(total, 0))
FROM customer LEFT JOIN spent ON spent.customer_id = customer.id
ORDER BY 2 DESC
