SELECT p.id, ROUND(SUM(b.amount) / MAX(COUNT(DISTINCT s.id), 1), 2), COUNT(DISTINCT s.id)
FROM player p
LEFT JOIN purchase b ON b.player_id = p.id
LEFT JOIN session s ON s.player_id = p.id
GROUP BY p.id
