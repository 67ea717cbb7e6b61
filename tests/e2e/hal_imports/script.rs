//! Turns a list of `hal` calls into a module, sparing it the declarations and types of MLIR.
//!
//! A line is `results = import arguments`, `return values` or a `#` comment. An argument is a
//! number, an earlier result, `null`, a quoted string, a constant in capitals, or a variadic list
//! between `[` and `]`.

use std::collections::{BTreeSet, HashMap};
use std::env::consts::ARCH;
use std::fs;
use std::path::PathBuf;

use halmark_tests::{Fixture, Target, compile_text};

/// What every script begins with.
pub(super) const PRELUDE: &str = "device = devices.get 0\nallocator = device.allocator device";

const DOUBLE: &str = "func.func @double(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = arith.addi %x, %x : tensor<4xi32>
  return %y : tensor<4xi32>
}";

/// The names and signatures in halmark's table. IREE checks them when it links a script.
pub(super) fn imports() -> impl Iterator<Item = (&'static str, &'static str)> {
    let source = include_str!("../../../crates/halmark-iree/src/hal/mod.rs");
    source.lines().filter_map(|line| {
        let mut parts = line.trim().strip_prefix("(\"hal.")?.split('"');
        Some((parts.next()?, parts.nth(1)?))
    })
}

pub(super) fn compile(script: &str) -> PathBuf {
    let mut module = Module::default();
    for line in PRELUDE.lines().chain(script.lines()) {
        let words: Vec<_> = line.split_whitespace().collect();
        match words[..] {
            [] | ["#", ..] => {}
            ["return", ref values @ ..] => module.returned = values.to_vec(),
            _ => match words.iter().position(|word| *word == "=") {
                Some(at) => module.call(&words[..at], words[at + 1], &words[at + 2..]),
                None => module.call(&[], words[0], &words[1..]),
            },
        }
    }
    let source = Fixture::from_text(&module.text()).target(Target::Unspecified);
    source.flag("--compile-mode=vm").compile()
}

#[derive(Default)]
struct Module<'a> {
    declarations: BTreeSet<String>,
    body: Vec<String>,
    types: HashMap<&'a str, char>,
    returned: Vec<&'a str>,
}

impl<'a> Module<'a> {
    fn call(&mut self, results: &[&'a str], import: &str, arguments: &[&str]) {
        let (_, signature) = imports().find(|(name, _)| *name == import).expect(import);
        let signature = signature.replace('v', "");
        let (inputs, outputs) = signature.split_once('_').unwrap();
        let (mut codes, mut words) = (inputs.chars(), arguments.iter().copied());
        let (mut operands, mut types) = (Vec::new(), Vec::new());
        while let Some(code) = codes.next() {
            let word = words.next().expect(import);
            if code != 'C' {
                operands.push(self.operand(word, code));
                types.push(type_list([code]));
                continue;
            }
            assert_eq!(word, "[", "{import}");
            let tuple: Vec<_> = codes.by_ref().take_while(|&code| code != 'D').collect();
            let items: Vec<_> = (words.by_ref().take_while(|&word| word != "]"))
                .zip(tuple.iter().cycle())
                .map(|(word, &code)| self.operand(word, code))
                .collect();
            if let [code] = tuple[..] {
                operands.push(format!("[{}]", items.join(", ")));
                types.push(format!("{} ...", type_list([code])));
            } else {
                let groups: Vec<_> = items.chunks(tuple.len()).map(|it| it.join(", ")).collect();
                operands.push(format!("[({})]", groups.join("), (")));
                types.push(format!("tuple<{}> ...", type_list(tuple)));
            }
        }
        assert_eq!(words.next(), None, "{import}");
        self.types
            .extend(results.iter().copied().zip(outputs.chars()));

        let outputs = type_list(outputs.chars());
        let named = types
            .iter()
            .enumerate()
            .map(|(index, it)| format!("%a{index}: {it}"));
        let named = named.collect::<Vec<_>>().join(", ");
        self.declarations.insert(format!(
            "vm.import private @hal.{import}({named}) -> ({outputs})"
        ));
        self.body.push(format!(
            "{}{} vm.call{} @hal.{import}({}) : ({}) -> ({outputs})",
            value_list(results),
            if results.is_empty() { "" } else { " =" },
            if inputs.contains('C') {
                ".variadic"
            } else {
                ""
            },
            operands.join(", "),
            types.join(", "),
        ));
    }

    fn operand(&mut self, word: &str, code: char) -> String {
        if self.types.contains_key(word) {
            return format!("%{word}");
        }
        let (name, literal) = (format!("%c{}", self.body.len()), literal(word));
        let definition = match code {
            'r' if word == "null" => "vm.const.ref.zero : !vm.ref<?>".to_owned(),
            'r' => {
                let data = format!("vm.rodata.inline : !vm.buffer = {literal}");
                self.body.push(format!("{name}_data = {data}"));
                format!("vm.cast.ref.any {name}_data : !vm.buffer -> !vm.ref<?>")
            }
            _ => format!("vm.const.{} {literal}", type_list([code])),
        };
        self.body.push(format!("{name} = {definition}"));
        name
    }

    fn text(&self) -> String {
        let declarations = Vec::from_iter(self.declarations.iter().cloned()).join("\n");
        let (body, values) = (self.body.join("\n"), value_list(&self.returned));
        let types = type_list(self.returned.iter().map(|name| self.types[name]));
        let colon = if types.is_empty() { "" } else { ":" };
        format!(
            "vm.module @script {{\n{declarations}\nvm.export @main\n\
             vm.func @main() -> ({types}) {{\n{body}\nvm.return {values} {colon} {types}\n}}\n}}"
        )
    }
}

fn literal(word: &str) -> String {
    match word {
        // Any queue.
        "ANY" => "-1".into(),
        // Local to the device, and visible to the host.
        "MEMORY" => "0x32".into(),
        // Transfers, dispatches and mapping.
        "USAGE" => "0x1000d03".into(),
        // Read by transfers and dispatches, mapped, and never written.
        "CONSTANT" => "0x1080401".into(),
        "I32" => "0x10000020".into(),
        "FORMAT" => format!("\"embedded-elf-{}\"", ARCH.replace("aarch", "arm_")),
        "KERNEL" => {
            // Loaders ignore what follows the executable.
            let module = fs::read(compile_text(DOUBLE)).unwrap();
            let start = module.windows(4).position(|it| it == b"\x7fELF").unwrap();
            let escaped = module[start..].iter().map(|byte| format!("\\{byte:02x}"));
            format!("\"{}\"", escaped.collect::<String>())
        }
        _ => word.into(),
    }
}

fn type_list(codes: impl IntoIterator<Item = char>) -> String {
    let types = codes.into_iter().map(|code| match code {
        'i' => "i32",
        'I' => "i64",
        _ => "!vm.ref<?>",
    });
    types.collect::<Vec<_>>().join(", ")
}

fn value_list(names: &[&str]) -> String {
    let values: Vec<_> = names.iter().map(|name| format!("%{name}")).collect();
    values.join(", ")
}
