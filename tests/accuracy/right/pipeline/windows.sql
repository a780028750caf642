SELECT DISTINCT id,
  CASE WHEN store IN feed AND COUNT(order_id) FILTER (WHERE amount IS NULL) OVER mine = 0
    THEN SUM(IFNULL(amount, 0)) OVER mine END
FROM purchase RIGHT JOIN customer ON customer_id = id
WINDOW mine AS (PARTITION BY id)
