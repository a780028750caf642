select player.id, printf('%.2f', spent), nullif(sessions, 0)
from (select player_id, sum(amount) spent from purchase group by player_id) b
full outer join (select player_id, count(*) sessions from "session" group by player_id) s using (player_id)
right join player on player.id = coalesce(b.player_id, s.player_id); -- every player
