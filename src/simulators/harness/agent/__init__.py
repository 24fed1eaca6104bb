"""The loop that takes a turn, and the decisions that it leaves to a dialect. It never knows which CLI it is."""
