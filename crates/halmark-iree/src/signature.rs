//! Describes a module's exports, from what they declare or else from what they check.

use crate::declaration;
use halmark_program::{ExecutionModel, Function, ValueType};
use halmark_tensor::{ElementType, ScalarType, TensorType};
use halmark_vm::{Analysis, Export, Fact, ImportCall, Module};

/// The wait fence and the signal fence that follow an asynchronous function's inputs.
pub(crate) const FENCE_ARGUMENTS: usize = 2;
const ASYNC_SUFFIX: &str = "$async";

pub(crate) fn functions(module: &Module) -> Vec<Function> {
    let is_hook = |export: &&Export| matches!(export.name(), "__init" | "__deinit");
    let exports = module.exports().iter().filter(|export| !is_hook(export));
    let mut functions = Vec::from_iter(exports.map(|export| describe(module, export)));
    let mut incomplete = functions
        .iter_mut()
        .filter(|it| has_unknown_type(it))
        .peekable();
    // An analysis that gives up costs only the types that it would have found.
    if incomplete.peek().is_some()
        && let Ok(mut analysis) = Analysis::new(module)
    {
        for function in incomplete {
            let calls = analysis.import_calls(&function.name).unwrap_or_default();
            recover_inputs(&mut function.inputs, &calls);
            recover_only_output(&mut function.outputs, &calls);
        }
    }
    functions
}

pub(crate) fn why_unknown(module: &Module, function: &Function) -> Option<&'static str> {
    let calls = || Analysis::new(module).and_then(|mut it| it.import_calls(&function.name));
    Some(match has_unknown_type(function).then(calls)? {
        Err(_) => "the module declares no types, and its code is past the limits of the analysis",
        Ok(_) if function.inputs.contains(&ValueType::Unknown) => {
            "the module declares no types, and does not check those inputs, as when they are unused or lists, or when it \
             was compiled with --iree-opt-strip-assertions"
        }
        Ok(_) => {
            "the module declares no types, and a result's is recovered only if that is the one tensor that the function makes"
        }
    })
}

fn has_unknown_type(function: &Function) -> bool {
    (function.inputs.iter().chain(&function.outputs)).any(|known| *known == ValueType::Unknown)
}

fn describe(module: &Module, export: &Export) -> Function {
    let mut function = Function::new(export.name(), execution_model(module, export));
    let arguments = export.signature().arguments();
    let inputs = match function.model {
        ExecutionModel::Asynchronous => &arguments[..arguments.len() - FENCE_ARGUMENTS],
        ExecutionModel::DispatchBenchmark => &[],
        _ => arguments,
    };
    function.inputs = inputs.iter().map(|&input| from_bytecode(input)).collect();
    function.outputs = export
        .signature()
        .results()
        .iter()
        .map(|&r| from_bytecode(r))
        .collect();
    function.auxiliary = export.attributes().get("iree.benchmark").is_none()
        && (export.name().starts_with("__") || export.name().contains('$'));

    let declared = export
        .attributes()
        .get("iree.abi.declaration")
        .and_then(declaration::parse);
    if let Some((inputs, outputs)) = declared {
        fill_unknown(&mut function.inputs, inputs);
        fill_unknown(&mut function.outputs, outputs);
    }
    function
}

fn execution_model(module: &Module, export: &Export) -> ExecutionModel {
    use halmark_vm::ValueType::{I32, Ref};
    let arguments = export.signature().arguments();
    let is_twin = || {
        let twin = export
            .name()
            .strip_suffix(ASYNC_SUFFIX)
            .and_then(|name| module.export(name));
        twin.is_some_and(|twin| {
            twin.signature().arguments().len() + FENCE_ARGUMENTS == arguments.len()
        })
    };
    let attribute = |key| export.attributes().get(key);
    if attribute("iree.benchmark") == Some("dispatch") && arguments == [I32] {
        ExecutionModel::DispatchBenchmark
    } else if arguments.ends_with(&[Ref; FENCE_ARGUMENTS])
        && (attribute("iree.abi.model") == Some("coarse-fences") || is_twin())
    {
        ExecutionModel::Asynchronous
    } else {
        ExecutionModel::Synchronous
    }
}

fn from_bytecode(value_type: halmark_vm::ValueType) -> ValueType {
    match value_type {
        halmark_vm::ValueType::I32 => ValueType::Scalar(ScalarType::I32),
        halmark_vm::ValueType::I64 => ValueType::Scalar(ScalarType::I64),
        halmark_vm::ValueType::F32 => ValueType::Scalar(ScalarType::F32),
        halmark_vm::ValueType::F64 => ValueType::Scalar(ScalarType::F64),
        halmark_vm::ValueType::Ref => ValueType::Unknown,
    }
}

fn fill_unknown(types: &mut [ValueType], declared: Vec<ValueType>) {
    for (known, declared) in types.iter_mut().zip(declared) {
        if *known == ValueType::Unknown {
            *known = declared;
        }
    }
}

fn recover_inputs(inputs: &mut [ValueType], calls: &[ImportCall<'_>]) {
    for call in calls {
        let (position, recovered) = match (call.import().name(), call.arguments()) {
            (
                "hal.buffer_view.assert" | "hal_inline.buffer_view.assert",
                [Fact::Parameter(position), _, element, _, dims @ ..],
            ) => (position, tensor_type(*element, dims)),
            ("hal.buffer.assert", [Fact::Parameter(position), ..]) => {
                (position, Some(ValueType::Buffer))
            }
            _ => continue,
        };
        if let (Some(input @ ValueType::Unknown), Some(recovered)) =
            (inputs.get_mut(*position), recovered)
        {
            *input = recovered;
        }
    }
}

/// With several tensors made or returned there is no telling which is which.
fn recover_only_output(outputs: &mut [ValueType], calls: &[ImportCall<'_>]) {
    let mut created = calls
        .iter()
        .filter(|call| call.import().name().ends_with(".buffer_view.create"));
    if let ([output @ ValueType::Unknown], Some(only), None) =
        (outputs, created.next(), created.next())
        && let [_, _, _, element, _, dims @ ..] = only.arguments()
        && let Some(recovered) = tensor_type(*element, dims)
    {
        *output = recovered;
    }
}

fn tensor_type(element: Fact<'_>, dims: &[Fact<'_>]) -> Option<ValueType> {
    let element_type = ElementType::from_hal_code(element.integer()? as u32)?;
    let dims = dims
        .iter()
        .map(|dim| usize::try_from(dim.integer()?).ok())
        .collect();
    Some(ValueType::Tensor(TensorType::new(element_type, dims)))
}
