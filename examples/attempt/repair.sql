SELECT player.id, SUM(DISTINCT amount), COUNT(DISTINCT session.id)
FROM player
LEFT JOIN purchase ON purchase.player_id = player.id
LEFT JOIN session ON session.player_id = player.id
GROUP BY player.id
