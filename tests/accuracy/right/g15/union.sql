SELECT who, SUM(spent), SUM(played) FROM (
  SELECT id AS who, 0 AS spent, 0 AS played FROM player
  UNION ALL SELECT player_id, amount, 0 FROM purchase
  UNION ALL SELECT player_id, 0, 1 FROM session
) GROUP BY who
