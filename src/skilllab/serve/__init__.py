"""The lab as tools: a WebMCP console and an MCP server."""
