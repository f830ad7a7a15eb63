"""The main job, shown on real music."""
