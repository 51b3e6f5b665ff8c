"""Chromium over the DevTools protocol: tabs, WebMCP, input and the recorder."""
