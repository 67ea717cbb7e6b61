//! Writes MLIR statements and loops. An expression is written once and reused while it is in scope.

use std::collections::HashMap;

/// The MLIR name of a value.
pub(super) type Value = String;

#[derive(Default)]
pub(super) struct Code {
    pub text: String,
    names: usize,
    known: HashMap<String, Value>,
}

impl Code {
    pub(super) fn line(&mut self, line: String) {
        self.text += &line;
        self.text.push('\n');
    }

    pub(super) fn fresh(&mut self) -> Value {
        self.names += 1;
        format!("%v{}", self.names)
    }

    pub(super) fn value(&mut self, expression: String) -> Value {
        if let Some(known) = self.known.get(&expression) {
            return known.clone();
        }
        let name = self.fresh();
        self.line(format!("{name} = {expression}"));
        self.known.insert(expression, name.clone());
        name
    }

    pub(super) fn number(&mut self, number: usize) -> Value {
        self.value(format!("arith.constant {number} : index"))
    }

    /// An `arith` operation on two indices.
    pub(super) fn pair(&mut self, operation: &str, left: &str, right: &str) -> Value {
        self.value(format!("arith.{operation} {left}, {right} : index"))
    }

    /// An `arith` operation on an index and a constant.
    pub(super) fn with(&mut self, operation: &str, left: &str, right: usize) -> Value {
        if let ("addi", 0) | ("muli" | "divui", 1) = (operation, right) {
            return left.to_owned();
        }
        let right = self.number(right);
        self.pair(operation, left, &right)
    }

    /// The lanes at `picks` of two vectors of the type `vector`, laid end to end.
    pub(super) fn shuffle(
        &mut self,
        [a, b]: [&str; 2],
        vector: &str,
        picks: impl Iterator<Item = usize>,
    ) -> Value {
        let picks: Vec<_> = picks.collect();
        self.value(format!(
            "vector.shuffle {a}, {b} {picks:?} : {vector}, {vector}"
        ))
    }

    /// A loop from zero to `end`.
    pub(super) fn repeat(&mut self, end: usize, mut body: impl FnMut(&mut Self, Value)) {
        self.fold(end, Vec::new(), "", |code, counter, none| {
            body(code, counter);
            none
        });
    }

    pub(super) fn between(&mut self, start: &str, end: &str, body: impl FnOnce(&mut Self, Value)) {
        let (counter, one) = (self.fresh(), self.number(1));
        self.line(format!(
            "scf.for {counter} = {start} to {end} step {one} {{"
        ));
        self.region("", |code| {
            body(code, counter);
            Vec::new()
        });
    }

    /// A loop from zero to `end` that carries values of the type `vector`.
    pub(super) fn fold(
        &mut self,
        end: usize,
        initial: Vec<Value>,
        vector: &str,
        body: impl FnOnce(&mut Self, Value, Vec<Value>) -> Vec<Value>,
    ) -> Vec<Value> {
        let zero = self.number(0);
        match end {
            0 => return initial,
            1 => return body(self, zero, initial),
            _ => {}
        }
        let (counter, one, end) = (self.fresh(), self.number(1), self.number(end));
        let carried: Vec<_> = initial.iter().map(|_| self.fresh()).collect();
        let mut header = format!("scf.for {counter} = {zero} to {end} step {one}");
        if !initial.is_empty() {
            let pairs: Vec<_> = carried
                .iter()
                .zip(&initial)
                .map(|(name, value)| format!("{name} = {value}"))
                .collect();
            header += &format!(" iter_args({})", pairs.join(", "));
        }
        let results = self.open(&header, initial.len(), vector);
        self.region(vector, |code| body(code, counter, carried));
        results
    }

    /// Chooses by whether the index `left` equals `right`. Both sides give `count` vectors.
    pub(super) fn if_equal(
        &mut self,
        (left, right): (&str, usize),
        (count, vector): (usize, &str),
        mut side: impl FnMut(&mut Self, bool) -> Vec<Value>,
    ) -> Vec<Value> {
        let equal = self.with("cmpi eq,", left, right);
        let results = self.open(&format!("scf.if {equal}"), count, vector);
        self.region(vector, |code| side(code, true));
        self.line("else {".to_owned());
        self.region(vector, |code| side(code, false));
        results
    }

    fn open(&mut self, header: &str, count: usize, vector: &str) -> Vec<Value> {
        let results: Vec<_> = (0..count).map(|_| self.fresh()).collect();
        self.line(match count {
            0 => format!("{header} {{"),
            _ => format!(
                "{} = {header} -> ({}) {{",
                results.join(", "),
                vec![vector; count].join(", ")
            ),
        });
        results
    }

    fn region(&mut self, vector: &str, body: impl FnOnce(&mut Self) -> Vec<Value>) {
        let outside = self.known.clone();
        let results = body(self);
        if !results.is_empty() {
            self.line(format!(
                "scf.yield {} : {}",
                results.join(", "),
                vec![vector; results.len()].join(", ")
            ));
        }
        self.line("}".to_owned());
        self.known = outside;
    }
}

pub(super) fn vector(lanes: usize, element: &str) -> String {
    format!("vector<{lanes}x{element}>")
}
