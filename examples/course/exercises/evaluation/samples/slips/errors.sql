SELECT model, COUNT(*) AS n FROM review WHERE label != predicted GROUP BY model ORDER BY n DESC, model
