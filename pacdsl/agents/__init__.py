"""Planner, Actor and Critic."""
