"""Runs inside a student's process: it loads their code, makes the calls, and judges nothing."""
