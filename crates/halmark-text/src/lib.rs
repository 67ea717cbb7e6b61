//! Text on its way from users' files and back to their screens.
//!
//! ```
//! use halmark_text::{duration, inert, table};
//!
//! let name = halmark_text::decode(b"\xef\xbb\xbfsoft\x1bmax").unwrap();
//! assert_eq!(inert(&name), r"soft\u{1b}max");
//! let rows = [["Kernel".into(), "Time".into()], ["add".into(), duration(12_345.0)]];
//! assert_eq!(table(&rows, &[1]), "Kernel     Time\nadd     12.3 us\n");
//! ```

#![forbid(unsafe_code)]

mod decode;
mod escape;
mod figure;
mod stream;
mod table;
mod width;

pub use decode::{decode, decode_lossy};
pub use escape::{could_be_formula, inert, inert_json, inert_lines, quoted, shell_word};
pub use figure::{duration, duration_unit, hex, rate, three_digits};
pub use stream::TextStream;
pub use table::{markdown_table, table};
pub use width::{Width, cut, short_name};
