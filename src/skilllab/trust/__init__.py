"""Verification, rehearsal, decisions, passkeys and publishing."""
