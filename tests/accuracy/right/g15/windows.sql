SELECT DISTINCT p.id, b.spent, COUNT(s.id) OVER (PARTITION BY p.id)
FROM player p
LEFT JOIN (
  SELECT player_id, SUM(amount) OVER (PARTITION BY player_id) AS spent,
    ROW_NUMBER() OVER (PARTITION BY player_id) AS place
  FROM purchase
) b ON b.player_id = p.id AND b.place = 1
LEFT JOIN session s ON s.player_id = p.id
