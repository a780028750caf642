SELECT p.id,
  (SELECT SUM(b.amount) FROM purchase b WHERE b.player_id = p.id),
  (SELECT COUNT(*) FROM session s WHERE s.player_id = p.id)
FROM player p
