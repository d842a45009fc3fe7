"""The MCP server: an assistant's way to fetch pages, crawl sites and search them."""
