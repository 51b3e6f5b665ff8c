"""The lab as tools: operations that are defined once, a console and an MCP server."""
