//! A policy gateway for MCP servers on stdio.
