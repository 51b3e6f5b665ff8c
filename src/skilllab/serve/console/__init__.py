"""The console: one page on loopback, with the notebook's views and the lab's tools."""
