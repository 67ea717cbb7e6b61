//! Runs Ascend's msprof on a replay script, to fill an operator database.

#![forbid(unsafe_code)]
