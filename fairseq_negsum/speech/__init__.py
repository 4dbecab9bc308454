"""Recordings to turns, through faster-whisper."""
