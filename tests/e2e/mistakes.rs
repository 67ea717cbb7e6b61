//! What users get wrong, or write in another way, and what they are told.

mod flagfiles;
mod flags;
mod functions;
mod input_files;
mod input_text;
