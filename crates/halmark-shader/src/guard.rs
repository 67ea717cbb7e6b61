//! Keeps from naga, toml and the drivers what would overflow their stack or stall them.
//!
//! They recurse on long chains as well as on brackets, and limit only the brackets.

use crate::error::Problem;
use crate::layout::Layouts;
use crate::scan;
use crate::source::SourceFile;
use naga::valid::ModuleInfo;
use naga::{AddressSpace, Module, Span, TypeInner};
use std::sync::Arc;

/// Declarations that use each other are sorted by recursion.
const MAX_DECLARATIONS: usize = 4096;
/// Each operator of `a + b + c` is a level, and so is each part of `a.b[c]`.
const MAX_EXPRESSION_DEPTH: usize = 4096;
const MAX_ELSE_IFS: usize = 1024;
const MAX_TYPE_DEPTH: usize = 64;
/// Drivers spell out a value element by element. WGSL promises only 8 KiB.
const MAX_VALUE_BYTES: u64 = 1 << 20;
/// A driver can take minutes over a value of this size.
const SLOW_VALUE_BYTES: u64 = 64 << 10;
/// Enough for the limits above in an unoptimised build. Only the part that is used takes memory.
const STACK_BYTES: usize = 256 << 20;

/// Runs a parser of `file` on a stack of known size, whatever the caller's is.
/// A panic in it becomes a problem.
pub fn on_large_stack<T: Send>(
    file: &Arc<SourceFile>,
    parse: impl FnOnce() -> Result<T, Problem> + Send,
) -> Result<T, Problem> {
    let failure = |message| Problem::at(&file.place(0..0), message);
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = (thread.spawn_scoped(scope, parse))
            .map_err(|error| failure(format!("cannot start a thread to parse it: {error}")))?;
        thread.join().map_err(|_| {
            failure("the parser crashed on this file; look for a mistake in its last change".into())
        })?
    })
}

/// What is known of the text inside one pair of brackets.
#[derive(Default)]
struct Level {
    /// The operators since the last comma or statement.
    operators: usize,
    /// The depth of the operand that is being read, and of the deepest among those operators.
    operand: usize,
    deepest_operand: usize,
    /// The depth of the deepest expression so far.
    depth: usize,
    /// The length of the `else if` chain, with those of the blocks around it.
    else_ifs: usize,
}

/// Checks a shader's `code`, which has no comments, before it is parsed.
pub(crate) fn check_text(file: &Arc<SourceFile>, code: &str) -> Result<(), Problem> {
    let (mut level, mut outer) = (Level::default(), Vec::<Level>::new());
    let (mut declarations, mut previous) = (0, "");
    for span in scan::tokens(code) {
        let token = &code[span.clone()];
        match token {
            "(" | "[" | "{" => {
                let inner = Level {
                    else_ifs: level.else_ifs,
                    ..Level::default()
                };
                outer.push(std::mem::replace(&mut level, inner));
            }
            ")" | "]" | "}" => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                if token == "}" {
                    level.end_expression();
                } else {
                    level.operand = level.operand.max(inner.depth) + 1;
                }
            }
            "," | ";" => level.end_expression(),
            "." => level.operand += 1,
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "~" | "!" | "<" | ">" | "=" => {
                (level.operators, level.operand) = (level.operators + 1, 0);
            }
            "if" if previous == "else" => level.else_ifs += 1,
            "if" => level.else_ifs = outer.last().map_or(0, |it| it.else_ifs),
            "alias" | "const" | "const_assert" | "fn" | "override" | "struct" | "var" => {
                declarations += usize::from(outer.is_empty());
            }
            _ => {}
        }
        level.deepest_operand = level.deepest_operand.max(level.operand);
        level.depth = level.depth.max(level.operators + level.deepest_operand);
        previous = token;
        let message = if level.depth > MAX_EXPRESSION_DEPTH || outer.len() > MAX_EXPRESSION_DEPTH {
            format!(
                "the expression is past the limit of {MAX_EXPRESSION_DEPTH} chained operators and \
                 brackets; split it with `let`"
            )
        } else if level.else_ifs > MAX_ELSE_IFS {
            format!("the chain is past the limit of {MAX_ELSE_IFS} `else if`s; use `switch`")
        } else if declarations > MAX_DECLARATIONS {
            format!(
                "the shader is past the limit of {MAX_DECLARATIONS} module-scope declarations; \
                 split it into several files"
            )
        } else {
            continue;
        };
        return Err(Problem::at(&file.place(span), message));
    }
    Ok(())
}

impl Level {
    fn end_expression(&mut self) {
        (self.operators, self.operand, self.deepest_operand) = (0, 0, 0);
    }
}

/// Checks how deep the types of a parsed shader nest.
pub(crate) fn check_types(module: &Module) -> Result<(), (Span, String)> {
    let mut depths = Vec::new();
    // A type comes after its parts.
    for (handle, ty) in module.types.iter() {
        let depth = match &ty.inner {
            TypeInner::Array { base, .. } | TypeInner::BindingArray { base, .. } => {
                depths[base.index()] + 1
            }
            TypeInner::Struct { members, .. } => {
                let deepest = members.iter().map(|it| depths[it.ty.index()]).max();
                deepest.unwrap_or(0) + 1
            }
            _ => 0,
        };
        if depth > MAX_TYPE_DEPTH {
            let message = format!("types nest past the limit of {MAX_TYPE_DEPTH} levels");
            return Err((module.types.get_span(handle), message));
        }
        depths.push(depth);
    }
    Ok(())
}

/// Checks the size of each variable and value that one invocation holds for itself. Returns the
/// first that is allowed, but slow to compile.
pub(crate) fn check_values(
    module: &Module,
    info: &ModuleInfo,
    layouts: &Layouts,
) -> Result<Option<(Span, String)>, (Span, String)> {
    let mut slow = None;
    let mut check = |ty, span| match layouts.get(&ty) {
        Some(layout) if layout.size > MAX_VALUE_BYTES => {
            let message = format!(
                "{} takes {} bytes, past the limit of {MAX_VALUE_BYTES} for an invocation's own \
                 values; keep it in a storage buffer, and index that",
                layout.name, layout.size
            );
            Err((span, message))
        }
        Some(layout) if layout.size >= SLOW_VALUE_BYTES && slow.is_none() => {
            let message = format!(
                "each invocation holds {} bytes of {}, so the driver may take minutes to compile \
                 the shader, or until --gpu_timeout; keep it in a storage buffer",
                layout.size, layout.name
            );
            slow = Some((span, message));
            Ok(())
        }
        _ => Ok(()),
    };
    for (handle, variable) in module.global_variables.iter() {
        if variable.space == AddressSpace::Private {
            check(variable.ty, module.global_variables.get_span(handle))?;
        }
    }
    let functions = (module.functions.iter()).map(|(handle, it)| (it, &info[handle]));
    let entry_points = (module.entry_points.iter().enumerate())
        .map(|(index, it)| (&it.function, info.get_entry_point(index)));
    for (function, info) in functions.chain(entry_points) {
        for (handle, variable) in function.local_variables.iter() {
            check(variable.ty, function.local_variables.get_span(handle))?;
        }
        for (handle, _) in function.expressions.iter() {
            if let Some(ty) = info[handle].ty.handle() {
                check(ty, function.expressions.get_span(handle))?;
            }
        }
    }
    Ok(slow)
}
