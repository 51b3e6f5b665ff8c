"""Small apps that are written, proved and contained in the lab."""
