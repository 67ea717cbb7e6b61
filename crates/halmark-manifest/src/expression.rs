//! Integer expressions, such as `ceil_div(n, WG)`.

use crate::located::narrow;
use halmark_shader::{Place, Problem, choices};
use std::ops::Range;

const MAX_NESTING: usize = 32;
/// Bounds the depth of a long chain such as `1 + 1 + ...`.
const MAX_OPERANDS: usize = 256;
const FUNCTIONS: [&str; 3] = ["min", "max", "ceil_div"];
/// Operators and how tightly they bind, each before any that is a prefix of it.
const OPERATORS: [(&str, u8); 15] = [
    ("||", 1),
    ("&&", 2),
    ("<<", 4),
    (">>", 4),
    ("==", COMPARISON),
    ("!=", COMPARISON),
    ("<=", COMPARISON),
    (">=", COMPARISON),
    ("<", COMPARISON),
    (">", COMPARISON),
    ("+", 5),
    ("-", 5),
    ("*", 6),
    ("/", 6),
    ("%", 6),
];
const COMPARISON: u8 = 3;

type Span = Range<usize>;
type Outcome<T> = Result<T, (Span, String)>;

#[derive(Clone, Debug)]
pub(crate) struct Expression {
    pub(crate) text: String,
    pub(crate) place: Place,
    root: Node,
    names: Vec<(String, Span)>,
}

#[derive(Clone, Debug)]
enum Node {
    Integer(i64),
    /// An index into the expression's names.
    Name(usize),
    Binary(&'static str, Box<[Node; 2]>, Span),
}

impl Expression {
    pub(crate) fn parse(text: &str, place: &Place) -> Result<Self, Problem> {
        Self::parse_dialect(text, place, false)
    }

    /// Reads a WGSL initializer, if it is plain integer arithmetic.
    pub(crate) fn parse_wgsl(text: &str, place: &Place) -> Option<Self> {
        Self::parse_dialect(text, place, true).ok()
    }

    pub(crate) fn integer(value: i64, place: &Place) -> Self {
        Self {
            text: value.to_string(),
            place: place.clone(),
            root: Node::Integer(value),
            names: Vec::new(),
        }
    }

    fn parse_dialect(text: &str, place: &Place, wgsl: bool) -> Result<Self, Problem> {
        let mut parser = Parser {
            text,
            at: 0,
            operands: 0,
            names: Vec::new(),
            wgsl,
        };
        let root = (parser.binary(0, 0))
            .and_then(|root| match parser.rest() {
                "" => Ok(root),
                _ => Err(parser.expected("an operator")),
            })
            .map_err(|(span, message)| Problem::at(&narrow(place, text, span), message))?;
        Ok(Self {
            text: text.into(),
            place: place.clone(),
            root,
            names: parser.names,
        })
    }

    /// The names that it mentions, in order, and where.
    pub(crate) fn names(&self) -> impl Iterator<Item = (&str, Place)> {
        (self.names.iter())
            .map(|(name, span)| (name.as_str(), narrow(&self.place, &self.text, span.clone())))
    }

    /// The result, given a value for each of [`Self::names`].
    pub(crate) fn evaluate(&self, values: &[i64]) -> Result<i64, Problem> {
        self.root.evaluate(values).map_err(|(span, message)| {
            let message = format!("{message}{}", self.given(values));
            Problem::at(&narrow(&self.place, &self.text, span), message)
        })
    }

    /// Such as ", where n = 4, WG = 8".
    pub(crate) fn given(&self, values: &[i64]) -> String {
        let mut pairs = Vec::new();
        for ((name, _), value) in self.names.iter().zip(values) {
            let pair = format!("{name} = {value}");
            if !pairs.contains(&pair) {
                pairs.push(pair);
            }
        }
        match pairs.is_empty() {
            true => String::new(),
            false => format!(", where {}", pairs.join(", ")),
        }
    }
}

impl Node {
    fn evaluate(&self, values: &[i64]) -> Outcome<i64> {
        let (operator, [left, right], span) = match self {
            Self::Integer(value) => return Ok(*value),
            Self::Name(index) => return Ok(values[*index]),
            Self::Binary(operator, operands, span) => (*operator, &**operands, span),
        };
        match (operator, left.evaluate(values)?) {
            ("&&", 0) => Ok(0),
            ("||", left) if left != 0 => Ok(1),
            (_, left) => apply(operator, left, right.evaluate(values)?)
                .map_err(|message| (span.clone(), message)),
        }
    }
}

fn apply(operator: &str, left: i64, right: i64) -> Result<i64, String> {
    // No operation on two 64-bit integers overflows 128 bits.
    let (a, b) = (i128::from(left), i128::from(right));
    let result = match operator {
        "/" | "%" | "ceil_div" if b == 0 => return Err("division by zero".into()),
        "<<" | ">>" if !(0..64).contains(&b) => {
            return Err(format!("cannot shift by {b} bits, only by 0 to 63"));
        }
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        "<<" => a << b,
        ">>" => a >> b,
        "ceil_div" => a / b + i128::from(a % b != 0 && (a < 0) == (b < 0)),
        "min" => a.min(b),
        "max" => a.max(b),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<" => (a < b).into(),
        "<=" => (a <= b).into(),
        ">" => (a > b).into(),
        ">=" => (a >= b).into(),
        // `&&` and `||`, whose left side did not decide.
        _ => (b != 0).into(),
    };
    i64::try_from(result).map_err(|_| "the result overflows a 64-bit integer".into())
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    operands: usize,
    names: Vec<(String, Span)>,
    /// Whether WGSL's integer suffixes and conversions are allowed.
    wgsl: bool,
}

impl<'a> Parser<'a> {
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn expect(&mut self, token: &str) -> Outcome<()> {
        match self.eat(token) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{token}`"))),
        }
    }

    fn expected(&mut self, what: &str) -> (Span, String) {
        let (length, found) = match self.rest().chars().next() {
            Some(c) => (c.len_utf8(), format!("found `{c}`")),
            None => (0, "the expression ends".into()),
        };
        let message = format!("expected {what}, but {found}");
        (self.at..self.at + length, message)
    }

    /// Reads operands joined by operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8, nesting: usize) -> Outcome<Node> {
        let start = self.text.len() - self.rest().len();
        let mut left = self.operand(nesting)?;
        let mut compared = false;
        loop {
            let end = self.at;
            let rest = self.rest();
            let next = OPERATORS.iter().find(|(text, _)| rest.starts_with(text));
            let Some(&(operator, strength)) = next.filter(|(_, strength)| *strength > floor) else {
                self.at = end;
                return Ok(left);
            };
            let span = self.at..self.at + operator.len();
            if strength == COMPARISON && std::mem::replace(&mut compared, true) {
                return Err((span, "comparisons do not chain; join them with `&&`".into()));
            }
            self.at = span.end;
            let right = self.binary(strength, nesting)?;
            left = Node::Binary(operator, Box::new([left, right]), start..self.at);
        }
    }

    fn operand(&mut self, nesting: usize) -> Outcome<Node> {
        let rest = self.rest();
        let start = self.at;
        self.operands += 1;
        if nesting > MAX_NESTING || self.operands > MAX_OPERANDS {
            let limits = format!("{MAX_NESTING} levels of nesting or {MAX_OPERANDS} operands");
            let message = format!("the expression is past the limit of {limits}");
            return Err((start..start, message));
        }
        for (prefix, operator) in [("-", "-"), ("!", "==")] {
            if self.eat(prefix) {
                let operands = Box::new([Node::Integer(0), self.operand(nesting + 1)?]);
                return Ok(Node::Binary(operator, operands, start..self.at));
            }
        }
        if self.eat("(") {
            return self.parenthesized(nesting);
        }
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || is_number && c == '.';
        let word = rest.split(|c| !in_word(c)).next().unwrap_or_default();
        let span = start..start + word.len();
        self.at = span.end;
        match word {
            "" => Err(self.expected("a number, a name or `(`")),
            "true" | "false" => Ok(Node::Integer((word == "true").into())),
            _ if is_number => self.integer(word).ok_or_else(|| {
                let message = format!("`{word}` is not a 64-bit integer, as expressions need");
                (span, message)
            }),
            _ if self.eat("(") => self.call(word, span, nesting),
            _ => {
                self.at = span.end;
                self.names.push((word.into(), span));
                Ok(Node::Name(self.names.len() - 1))
            }
        }
    }

    fn parenthesized(&mut self, nesting: usize) -> Outcome<Node> {
        let inner = self.binary(0, nesting + 1)?;
        self.expect(")").map(|()| inner)
    }

    fn integer(&self, word: &str) -> Option<Node> {
        let suffixes: &[char] = if self.wgsl { &['u', 'i', 'l'] } else { &[] };
        let digits = word.trim_end_matches(suffixes).replace('_', "");
        let value = match digits.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16),
            None => digits.parse(),
        };
        value.ok().map(Node::Integer)
    }

    fn call(&mut self, name: &str, span: Span, nesting: usize) -> Outcome<Node> {
        if self.wgsl && matches!(name, "u32" | "i32") {
            return self.parenthesized(nesting);
        }
        let Some(function) = FUNCTIONS.into_iter().find(|function| *function == name) else {
            let choices = choices(name, "functions", FUNCTIONS);
            return Err((span, format!("unknown function `{name}`; {choices}")));
        };
        let mut result = self.binary(0, nesting + 1)?;
        self.expect(",")?;
        loop {
            let operands = Box::new([result, self.binary(0, nesting + 1)?]);
            let more = function != "ceil_div" && self.eat(",");
            if !more {
                self.expect(")")?;
            }
            result = Node::Binary(function, operands, span.start..self.at);
            if !more {
                return Ok(result);
            }
        }
    }
}

/// Whether an expression can mention `name`.
pub(crate) fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !matches!(name, "true" | "false")
}

/// Splits a flag's value at the commas that are outside parentheses.
pub(crate) fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    text.split(move |c| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == ',' && depth == 0
    })
    .map(str::trim)
}
