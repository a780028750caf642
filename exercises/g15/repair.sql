-- G15.02: write one SQLite query below these comments.
--
--   player(id)
--   purchase(id, player_id, amount)
--   session(id, player_id)
--
-- Return one row for every player, with three columns in this order: the id, the total amount
-- and the number of sessions. Row order and column names are free. Where a player has no
-- purchases or no sessions, NULL and 0 are both fine. Amounts may repeat, and may have cents.

