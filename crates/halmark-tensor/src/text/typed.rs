//! Writes a tensor as the structs and arrays that it holds.

use std::fmt::{self, Write};

use super::print::element;
use crate::structure::Kind;
use crate::{Structure, Tensor};

impl Tensor {
    /// As [`Self::display`], but by its [structure](Self::with_structure) if that spans all of it,
    /// as in `array<Ball>=[{place = [1, 2], id = 3}]`.
    pub fn display_typed(&self, max_elements: usize) -> impl fmt::Display + '_ {
        fmt::from_fn(move |f| match &self.structure {
            Some(it) if it.is_open() || it.size(0) == self.bytes().len() => {
                write!(f, "{}=", halmark_text::inert(&it.name))?;
                self.write_part(f, it, 0, &mut { max_elements })
            }
            _ => write!(f, "{}", self.display(max_elements)),
        })
    }

    fn write_part(
        &self,
        f: &mut fmt::Formatter<'_>,
        structure: &Structure,
        offset: usize,
        left: &mut usize,
    ) -> fmt::Result {
        let rest = self.bytes().get(offset..).unwrap_or_default();
        let (brackets, parts): (_, Box<dyn Iterator<Item = _>>) = match &*structure.kind {
            Kind::Array(element, count, stride) => {
                let stride = *stride as usize;
                let count = count.map_or(rest.len() / stride, |it| it as usize);
                (
                    ['[', ']'],
                    Box::new((0..count).map(move |it| (None, it * stride, element))),
                )
            }
            Kind::Record(members, _) => {
                let parts = members.iter().map(|it| (Some(&it.0), it.1 as usize, &it.2));
                (['{', '}'], Box::new(parts))
            }
            _ => {
                *left = left.saturating_sub(1);
                let scalar = structure.element_type(self.element_type()).and_then(|it| {
                    Self::new(it, Vec::new(), rest.get(..structure.size(0))?.into()).ok()
                });
                return scalar.map_or(Ok(()), |it| write!(f, "{}", element(&it, 0)));
            }
        };
        f.write_char(brackets[0])?;
        for (index, (name, start, part)) in parts.enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            if *left == 0 {
                f.write_str("...")?;
                break;
            }
            name.map_or(Ok(()), |it| write!(f, "{} = ", halmark_text::inert(it)))?;
            self.write_part(f, part, offset + start, left)?;
        }
        f.write_char(brackets[1])
    }
}
