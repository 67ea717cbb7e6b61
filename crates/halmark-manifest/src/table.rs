//! Typed access to TOML values, which notes each mistake with its place.

use crate::located::{Locate, Located, Name};
use crate::model::Given;
use crate::problems::Problems;
use halmark_shader::Expression;
use halmark_shader::{Number, Place, Problem, SourceFile, choices, closest, on_large_stack};
use std::sync::Arc;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// This bounds the dims, buffers, kernels and functions, which are looked up by name.
const MAX_KEYS: usize = 10_000;
/// toml allows 80 levels of brackets, and as many dotted parts in a key within each.
const MAX_DEPTH: usize = 80;

pub(crate) type Item = Located<Value>;

pub(crate) enum Value {
    Text(String),
    Number(Number),
    Array(Vec<Item>),
    /// In the order of the file.
    Table(Vec<(Name, Item)>),
    /// Something that no key takes, described.
    Other(&'static str),
}

/// The file's top-level table. Past a syntax error, anything else would be a guess.
pub(crate) fn parse(file: &Arc<SourceFile>) -> Result<Item, Problem> {
    on_large_stack(file, || {
        let table = DeTable::parse(file.text()).map_err(|error| {
            let place = file.place(error.span().unwrap_or(0..0));
            Problem::syntax(&place, &format!("invalid TOML: {}", error.message()))
        })?;
        Ok(file.place(0..0).holding(entries(file, table.get_ref(), 0)?))
    })
}

/// A flag's value, which is all of `file`.
pub(crate) fn parse_value(file: &Arc<SourceFile>) -> Result<Item, Problem> {
    on_large_stack(file, || {
        let value = DeValue::parse(file.text()).map_err(|error| {
            let message = format!(
                "invalid TOML: {}; write a table as in {{ count = 4, scale = \"1.0 / n\" }}",
                error.message()
            );
            Problem::syntax(&file.place(error.span().unwrap_or(0..0)), &message)
        })?;
        item(file, &value, 0)
    })
}

fn entries(file: &Arc<SourceFile>, table: &DeTable<'_>, depth: usize) -> Result<Value, Problem> {
    let mut entries = Vec::new();
    for (key, value) in table {
        let name = file.place(key.span()).holding(key.get_ref().to_string());
        entries.push((name, item(file, value, depth + 1)?));
    }
    entries.sort_by_key(|(name, _)| name.place.span.start);
    if let Some((name, _)) = entries.get(MAX_KEYS) {
        let message = format!("the table is past the limit of {MAX_KEYS} keys");
        return Err(Problem::at(&name.place, message));
    }
    Ok(Value::Table(entries))
}

fn item(
    file: &Arc<SourceFile>,
    value: &Spanned<DeValue<'_>>,
    depth: usize,
) -> Result<Item, Problem> {
    let place = file.place(value.span());
    if depth > MAX_DEPTH {
        let message = format!("tables and arrays nest past the limit of {MAX_DEPTH} levels");
        return Err(Problem::at(&place, message));
    }
    Ok(place.holding(match value.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(integer) => match i64::from_str_radix(integer.as_str(), integer.radix()) {
            Ok(integer) => Value::Number(Number::Integer(integer)),
            Err(_) => Value::Other("an integer that overflows 64 bits"),
        },
        DeValue::Float(float) => match float.as_str().parse::<f64>() {
            Ok(float) if float.is_finite() => Value::Number(Number::Float(float)),
            _ => Value::Other("a number that is not finite"),
        },
        DeValue::Boolean(boolean) => Value::Number(Number::Boolean(*boolean)),
        DeValue::Datetime(_) => Value::Other("a date or a time"),
        DeValue::Array(items) => {
            let items = items.iter().map(|it| item(file, it, depth + 1));
            Value::Array(items.collect::<Result<_, _>>()?)
        }
        DeValue::Table(table) => entries(file, table, depth)?,
    }))
}

impl Item {
    pub(crate) fn expected<T>(&self, what: &str, problems: &mut Problems) -> Option<T> {
        let found = match &self.value {
            Value::Text(_) => "a string",
            Value::Number(number) => &number.to_string(),
            Value::Array(_) => "an array",
            Value::Table(_) => "a table",
            Value::Other(description) => description,
        };
        problems.fail(&self.place, format!("expected {what}, but found {found}"))
    }

    pub(crate) fn name(&self, problems: &mut Problems) -> Option<Name> {
        match &self.value {
            Value::Text(text) => Some(self.place.holding(text.clone())),
            _ => self.expected("a string", problems),
        }
    }

    pub(crate) fn boolean(&self, problems: &mut Problems) -> Option<bool> {
        match self.value {
            Value::Number(Number::Boolean(value)) => Some(value),
            _ => self.expected("true or false", problems),
        }
    }

    pub(crate) fn number(&self, problems: &mut Problems) -> Option<Located<Number>> {
        match self.value {
            Value::Number(number) => Some(self.place.holding(number)),
            _ => self.expected("a number or a boolean", problems),
        }
    }

    pub(crate) fn size(&self, problems: &mut Problems) -> Option<Expression> {
        match &self.value {
            Value::Number(Number::Integer(value)) => Some(Expression::integer(*value, &self.place)),
            Value::Text(text) => problems.keep(Expression::parse(text, &self.place)),
            _ => self.expected("an integer or an expression in quotes", problems),
        }
    }

    pub(crate) fn given(&self, problems: &mut Problems) -> Option<Located<Given>> {
        Some(self.place.holding(match self.value {
            _ if problems.is_full() => return None,
            Value::Number(number) => Given::Number(number),
            Value::Text(_) => Given::Expression(self.size(problems)?),
            _ => self.expected("a number, a boolean or an expression in quotes", problems)?,
        }))
    }

    /// Reads every element of an array, and keeps those that have no mistake.
    pub(crate) fn list<T>(
        &self,
        problems: &mut Problems,
        mut read: impl FnMut(&Self, &mut Problems) -> Option<T>,
    ) -> Vec<T> {
        match &self.value {
            Value::Array(items) => (items.iter())
                .map_while(|it| (!problems.is_full()).then(|| read(it, problems)))
                .flatten()
                .collect(),
            _ => self.expected("an array", problems).unwrap_or_default(),
        }
    }

    /// Like [`Self::list`], but one mistake spoils the whole.
    pub(crate) fn whole_list<T>(
        &self,
        problems: &mut Problems,
        read: impl FnMut(&Self, &mut Problems) -> Option<T>,
    ) -> Option<Vec<T>> {
        let before = problems.count();
        let list = self.list(problems, read);
        (problems.count() == before).then_some(list)
    }

    /// A table whose keys are the user's names.
    pub(crate) fn entries(&self, problems: &mut Problems) -> Option<&[(Name, Self)]> {
        match &self.value {
            _ if problems.is_full() => None,
            Value::Table(entries) => Some(entries),
            _ => self.expected("a table", problems),
        }
    }

    /// A table that describes `what`, and may have only `keys`.
    pub(crate) fn fields(
        &self,
        what: &'static str,
        keys: &'static [&'static str],
        problems: &mut Problems,
    ) -> Option<Fields<'_>> {
        let entries = self.entries(problems)?;
        let mut misspelt = Vec::new();
        for (key, _) in entries {
            if !keys.contains(&key.value.as_str()) {
                misspelt.extend(closest(&key.value, keys.iter().copied()));
                let choices = choices(&key.value, "keys", keys.iter().copied());
                let message = format!("unknown key `{}` in {what}; {choices}", key.value);
                problems.add(&key.place, message);
            }
        }
        Some(Fields {
            what,
            place: &self.place,
            entries,
            misspelt,
        })
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        match &self.value {
            Value::Table(entries) => find(entries, key),
            _ => None,
        }
    }
}

fn find<'a>(entries: &'a [(Name, Item)], key: &str) -> Option<&'a Item> {
    let (_, item) = entries.iter().find(|(name, _)| name.value == key)?;
    Some(item)
}

pub(crate) struct Fields<'a> {
    what: &'static str,
    place: &'a Place,
    entries: &'a [(Name, Item)],
    misspelt: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    pub(crate) fn get(&self, key: &str) -> Option<&'a Item> {
        find(self.entries, key)
    }

    pub(crate) fn is_misspelt(&self, key: &str) -> bool {
        self.misspelt.contains(&key)
    }

    pub(crate) fn require(&self, key: &str, problems: &mut Problems) -> Option<&'a Item> {
        let item = self.get(key);
        if item.is_none() && !self.is_misspelt(key) {
            problems.add(self.place, format!("{} needs `{key}`", self.what));
        }
        item
    }

    /// The entries of an optional table.
    pub(crate) fn table(&self, key: &str, problems: &mut Problems) -> &'a [(Name, Item)] {
        let entries = self.get(key).and_then(|item| item.entries(problems));
        entries.unwrap_or_default()
    }

    /// The elements of an optional array.
    pub(crate) fn list<T>(
        &self,
        key: &str,
        problems: &mut Problems,
        read: impl FnMut(&Item, &mut Problems) -> Option<T>,
    ) -> Vec<T> {
        let list = self.get(key).map(|item| item.list(problems, read));
        list.unwrap_or_default()
    }
}
