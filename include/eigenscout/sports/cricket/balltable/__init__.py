"""Tables with a row per delivery: Cricsheet's CSV, the Kaggle layouts, and whatever `[ball_table]` describes."""
