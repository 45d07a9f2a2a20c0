//! Renders findings as text, JSON, SARIF, NDJSON, HTML and Markdown.
