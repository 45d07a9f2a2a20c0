//! The hook: from an event to a verdict, a reply and a log record.
