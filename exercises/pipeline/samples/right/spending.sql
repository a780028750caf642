SELECT id, CASE WHEN store IN feed AND NOT COALESCE(lost, 0) THEN COALESCE(total, 0) END
FROM customer
LEFT JOIN (SELECT customer_id AS id, SUM(amount) AS total, MAX(amount IS NULL) AS lost FROM purchase GROUP BY 1) USING (id)
