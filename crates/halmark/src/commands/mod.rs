//! One module for each command.

pub(crate) mod benchmark;
pub(crate) mod cache;
pub(crate) mod compare;
pub(crate) mod completions;
pub(crate) mod db;
pub(crate) mod demo;
pub(crate) mod devices;
pub(crate) mod explain;
pub(crate) mod inspect;
pub(crate) mod job;
pub(crate) mod man;
pub(crate) mod replay;
pub(crate) mod run;
pub(crate) mod serve;
pub(crate) mod tune;

use crate::terminal::{print, print_json};
