//! Expressions, such as `ceil_div(n, WG)` or `1.0 / n`.

use crate::{Number, Place, Problem, choices};
use std::ops::Range;

const MAX_NESTING: usize = 32;
/// Bounds the depth of a long chain such as `1 + 1 + ...`.
const MAX_OPERANDS: usize = 256;
const FUNCTIONS: [&str; 4] = ["min", "max", "ceil_div", "sqrt"];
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

/// Arithmetic on 64-bit integers and floats, whose names get their values later.
#[derive(Clone, Debug)]
pub struct Expression {
    /// How it was written.
    pub text: String,
    /// Where it was written.
    pub place: Place,
    root: Node,
    names: Vec<(String, Span)>,
}

#[derive(Clone, Debug)]
enum Node {
    Number(Number),
    /// An index into the expression's names.
    Name(usize),
    Binary(&'static str, Box<[Node; 2]>, Span),
}

impl Expression {
    /// Reads `text`, which is written at `place`.
    pub fn parse(text: &str, place: &Place) -> Result<Self, Problem> {
        Self::parse_dialect(text, place, false)
    }

    /// The same with WGSL's suffixes and conversions of integers.
    pub fn parse_wgsl(text: &str, place: &Place) -> Result<Self, Problem> {
        Self::parse_dialect(text, place, true)
    }

    /// An expression that is only the number `value`.
    pub fn integer(value: i64, place: &Place) -> Self {
        Self {
            text: value.to_string(),
            place: place.clone(),
            root: Node::Number(value.into()),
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
            .map_err(|(span, message)| Problem::at(&place.narrow(text, span), message))?;
        Ok(Self {
            text: text.into(),
            place: place.clone(),
            root,
            names: parser.names,
        })
    }

    /// The names that it mentions, in order, and where.
    pub fn names(&self) -> impl Iterator<Item = (&str, Place)> {
        (self.names.iter())
            .map(|(name, span)| (name.as_str(), self.place.narrow(&self.text, span.clone())))
    }

    /// The result, which must be an integer, given a value for each of [`Self::names`].
    ///
    /// # Panics
    /// If there are too few values. The same holds for the other two ways to evaluate.
    pub fn evaluate(&self, values: &[i64]) -> Result<i64, Problem> {
        self.integer_result(&Vec::from_iter(values.iter().map(|&it| it.into())))
    }

    /// The same for values that may be floats.
    pub fn integer_result(&self, values: &[Number]) -> Result<i64, Problem> {
        match self.result(values)?.0 {
            Number::Integer(value) => Ok(value),
            float => {
                let message = format!(
                    "an integer is needed, but this is the float {float}{}",
                    self.given(values)
                );
                Err(Problem::at(&self.place, message))
            }
        }
    }

    /// The result, and whether a division of integers dropped a remainder on the way.
    pub fn result(&self, values: &[Number]) -> Result<(Number, bool), Problem> {
        let mut is_cut = false;
        let result = self
            .root
            .evaluate(values, &mut is_cut)
            .map_err(|(span, message)| {
                let message = format!("{message}{}", self.given(values));
                Problem::at(&self.place.narrow(&self.text, span), message)
            })?;
        Ok((result, is_cut))
    }

    /// Such as ", where n = 4, WG = 8".
    pub fn given(&self, values: &[Number]) -> String {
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

    /// Whether an expression can mention `name`.
    pub fn is_name(name: &str) -> bool {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && !matches!(name, "true" | "false")
    }
}

impl Node {
    fn evaluate(&self, values: &[Number], is_cut: &mut bool) -> Outcome<Number> {
        let (operator, [left, right], span) = match self {
            Self::Number(value) => return Ok(*value),
            Self::Name(index) => return Ok(values[*index]),
            Self::Binary(operator, operands, span) => (*operator, &**operands, span),
        };
        let left = left.evaluate(values, is_cut)?;
        if let ("&&", false) | ("||", true) = (operator, left.to_f64() != 0.0) {
            return Ok(i64::from(operator == "||").into());
        }
        let result = match (left, right.evaluate(values, is_cut)?) {
            (Number::Integer(left), Number::Integer(right)) if operator != "sqrt" => {
                *is_cut |= operator == "/" && left.checked_rem(right) != Some(0);
                apply(operator, left, right).map(Number::Integer)
            }
            (left, right) => apply_to_floats(operator, left.to_f64(), right.to_f64()),
        };
        result.map_err(|message| (span.clone(), message))
    }
}

fn apply_to_floats(operator: &str, a: f64, b: f64) -> Result<Number, String> {
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" => a % b,
        "min" => a.min(b),
        "max" => a.max(b),
        "sqrt" => b.sqrt(),
        "<<" | ">>" | "ceil_div" => return Err(format!("`{operator}` takes integers, not floats")),
        "&&" | "||" => return Ok(i64::from(b != 0.0).into()),
        _ => return apply(operator, i64::from(a > b) - i64::from(a < b), 0).map(Number::Integer),
    };
    (result.is_finite().then_some(Number::Float(result)))
        .ok_or_else(|| "the result is not a finite number".into())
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
                let operands = Box::new([Node::Number(0.into()), self.operand(nesting + 1)?]);
                return Ok(Node::Binary(operator, operands, start..self.at));
            }
        }
        if self.eat("(") {
            return self.parenthesized(nesting);
        }
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit());
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || is_number && c == '.';
        let end = |from: usize| {
            rest[from..]
                .find(|c| !in_word(c))
                .map_or(rest.len(), |it| from + it)
        };
        let mut word = &rest[..end(0)];
        if is_number
            && !word.starts_with("0x")
            && word.ends_with(['e', 'E'])
            && rest[word.len()..].starts_with(['-', '+'])
        {
            word = &rest[..end(word.len() + 1)];
        }
        let span = start..start + word.len();
        self.at = span.end;
        match word {
            "" => Err(self.expected("a number, a name or `(`")),
            "true" | "false" => Ok(Node::Number(i64::from(word == "true").into())),
            _ if is_number => self.number(word).ok_or_else(|| {
                let message = format!("`{word}` is not a 64-bit integer or float");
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

    fn number(&self, word: &str) -> Option<Node> {
        let suffixes: &[char] = if self.wgsl { &['u', 'i', 'l'] } else { &[] };
        let digits = word.trim_end_matches(suffixes).replace('_', "");
        let value = match digits.strip_prefix("0x") {
            Some(digits) => i64::from_str_radix(digits, 16),
            None => digits.parse(),
        };
        (value.ok().map(Number::Integer))
            .or_else(|| Number::parse(&digits).filter(|_| !self.wgsl))
            .map(Node::Number)
    }

    fn call(&mut self, name: &str, span: Span, nesting: usize) -> Outcome<Node> {
        if self.wgsl && matches!(name, "u32" | "i32") {
            return self.parenthesized(nesting);
        }
        let Some(function) = FUNCTIONS.into_iter().find(|function| *function == name) else {
            let choices = choices(name, "functions", FUNCTIONS);
            return Err((span, format!("unknown function `{name}`; {choices}")));
        };
        if function == "sqrt" {
            let operands = Box::new([Node::Number(0.into()), self.parenthesized(nesting)?]);
            return Ok(Node::Binary(function, operands, span.start..self.at));
        }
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
