"""`pacdsl mcp`: the language, the kernel and a working document, as tools for any MCP client."""
