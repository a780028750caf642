WITH spent AS (SELECT player_id AS id, TOTAL(amount) FROM purchase GROUP BY 1),
  played(id, sessions) AS (SELECT player_id, COUNT(1) FROM session GROUP BY 1)
SELECT * FROM player NATURAL LEFT JOIN spent LEFT JOIN played USING (id) ORDER BY 2 DESC;
