//! The messages with which a function can fail.

use crate::isa::Opcode;
use crate::{Module, decode};

impl Module {
    /// The text of each `vm.fail` in the export called `name`, in the order of the code, and none
    /// if there is no such export. Nothing is run, and calls are not followed.
    pub fn failure_messages(&self, name: &str) -> Vec<String> {
        let definition = self.definition();
        let instructions = self
            .export(name)
            .and_then(|export| {
                decode::function(definition, &definition.functions[export.function]).ok()
            })
            .unwrap_or_default();
        instructions
            .into_iter()
            .filter(|instruction| instruction.opcode == Opcode::Fail)
            .map(|instruction| instruction.text)
            .collect()
    }
}
