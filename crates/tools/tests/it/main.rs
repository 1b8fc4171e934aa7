mod http;
mod mcp;
mod program;
