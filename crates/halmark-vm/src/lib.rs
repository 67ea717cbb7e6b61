//! Decodes, verifies and interprets IREE VM bytecode.
