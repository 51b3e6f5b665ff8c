"""Model clients behind one interface. Each SDK is imported when its client is made."""
