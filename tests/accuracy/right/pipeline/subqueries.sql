SELECT id, CASE
  WHEN NOT EXISTS (SELECT * FROM feed WHERE feed.store = c.store) THEN NULL
  WHEN EXISTS (SELECT * FROM purchase WHERE customer_id = c.id AND amount IS NULL) THEN NULL
  ELSE (SELECT ROUND(TOTAL(amount), 2) FROM purchase WHERE customer_id = c.id) END
FROM customer AS c
