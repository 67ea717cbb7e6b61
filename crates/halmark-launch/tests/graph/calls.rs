//! Loading, binding, calling and resetting.

use crate::shuffler::Shuffler;
use crate::support::*;
use halmark_hal::{Device, Semaphore};
use halmark_launch::*;
use halmark_program::{Call, ErrorKind, Program};
use halmark_tensor::Tensor;

/// Increases `count` on one stream, and copies it to the output on another.
fn counter() -> Graph {
    let (mut builder, [count, seen]) = builder(["count", "seen"]);
    let copy = Step::copy(count, seen).on_stream("side");
    let steps = vec![increase(&mut builder, count), copy];
    finish(builder, &[count], &[seen], steps)
}

#[test]
fn inputs_are_checked_against_the_signature() {
    let mut program = load(&counter());
    let float = Tensor::from_slice(vec![2], &[1.0_f32; 2]).unwrap();
    let error = program.run("main", &[float.into()]).unwrap_err();
    let expected = "input 0 (`count`) must be 1xui32, but is 2xf32\n  \
                    signature: main(tensor<1xui32>) -> (tensor<1xui32>)";
    assert_eq!(error.to_string(), expected);
    let mut kind = |name| program.run(name, &[]).unwrap_err().kind();
    assert_eq!(kind("main"), ErrorKind::InvalidInput);
    assert_eq!(kind("other"), ErrorKind::UnknownFunction);
}

#[test]
fn calls_create_nothing_and_variants_share_kernels() {
    let (backend, graph) = (Shuffler::new(0), counter());
    let mut program = GraphProgram::load(&Device::new(backend.clone()), &graph).unwrap();
    let created = backend.creations();
    assert_eq!(program.run("main", &words(&[1])).unwrap(), words(&[32]));
    assert_eq!(backend.creations(), created);
    let mut variant = program.load_variant(&graph).unwrap();
    assert_eq!(backend.creations(), 2 * created - 1);
    assert_eq!(variant.run("main", &words(&[2])).unwrap(), words(&[33]));
}

#[test]
fn a_kernel_that_does_not_load_is_named_before_anything_is_allocated() {
    let (mut builder, _) = builder(["a"]);
    let kernel = builder.kernel(Kernel::new("blur", "wgsl", []));
    let graph = finish(builder, &[], &[], vec![Launch::new(kernel, [1; 3]).into()]);
    let backend = Shuffler::new(0);
    let error = GraphProgram::load(&Device::new(backend.clone()), &graph).unwrap_err();
    let expected = "kernel `blur`: the kernels are wgsl, but device mock runs mock";
    assert_eq!(error.to_string(), expected);
    assert_eq!(backend.creations(), 0);
}

#[test]
fn a_call_waits_for_its_timepoint_and_for_the_call_before() {
    let mut program = load(&counter());
    let device = program.devices()[0].clone();
    let mut call = program.bind("main", &words(&[0])).unwrap();
    let [start, first, second] = [(); 3].map(|()| Semaphore::new().at(1));
    call.submit(Some(&start), &first).unwrap();
    call.submit(None, &second).unwrap();
    device.wait_idle().unwrap();
    assert!(!first.is_reached() && !second.is_reached());
    start.signal();
    second.wait(None).unwrap();
    assert!(first.is_reached());
    assert_eq!(call.outputs().unwrap(), words(&[62]));
}

#[test]
fn a_failed_wait_fails_that_call_alone() {
    let failure = halmark_hal::Error::new(halmark_hal::ErrorKind::Failed, "upstream");
    for fails_at_once in [true, false] {
        let mut program = load(&counter());
        let mut call = program.bind("main", &words(&[0])).unwrap();
        let [start, first, second] = [(); 3].map(|()| Semaphore::new().at(1));
        call.submit(None, &first).unwrap();
        if fails_at_once {
            start.semaphore().fail(failure.clone());
        }
        assert_eq!(call.submit(Some(&start), &second).is_err(), fails_at_once);
        start.semaphore().fail(failure.clone());
        assert_eq!(second.wait(None).unwrap_err().to_string(), "upstream");
        first.wait(None).unwrap();
        call.call().unwrap();
        assert_eq!(call.outputs().unwrap(), words(&[62]));
    }
}

#[test]
fn reset_restores_inputs_and_zeros() {
    let (mut builder, [kept]) = builder(["kept"]);
    let [given, zero] =
        ["given", "zero"].map(|it| builder.buffer(word_buffer(it).with_reset(true)));
    let all = [given, zero, kept];
    let steps = all.map(|buffer| increase(&mut builder, buffer));
    builder.function(FunctionSpec::new("peek", vec![]).with_outputs([kept]));
    let mut program = load(&finish(builder, &[given], &all, steps.into()));
    let mut call = program.bind("main", &words(&[100])).unwrap();
    assert!(call.needs_reset());
    call.call().unwrap();
    call.reset().unwrap();
    call.call().unwrap();
    assert_eq!(call.outputs().unwrap(), words(&[131, 31, 62]));
    drop(call);
    let outputs = program.run("main", &words(&[0])).unwrap();
    assert_eq!(outputs, words(&[31, 31, 93]));
    assert!(!program.bind("peek", &[]).unwrap().needs_reset());
    assert_eq!(program.run("peek", &[]).unwrap(), words(&[93]));
    program.restore().unwrap();
    assert_eq!(program.run("peek", &[]).unwrap(), words(&[0]));
}

#[test]
fn writing_a_buffer_checks_its_name_and_size() {
    let mut program = load(&counter());
    let mut call = program.bind_call("main", &words(&[0])).unwrap();
    let mut message = |name| call.write_buffer(name, &[0]).unwrap_err().to_string();
    let expected = "there is no buffer `x`; the graph has: count, seen";
    assert_eq!(message("x"), expected);
    let expected = "buffer `seen` has 4 bytes, but 1 were given";
    assert_eq!(message("seen"), expected);
    call.write_buffer("seen", &[0xff; 4]).unwrap();
    assert_eq!(call.outputs().unwrap(), words(&[u32::MAX]));
}

#[test]
fn only_buffers_that_drift_draw_a_warning() {
    let names = [
        "drifts",
        "input",
        "cleared",
        "cleared_last",
        "read",
        "written",
    ];
    let (mut builder, [drifts, input, cleared, cleared_last, read, written]) = builder(names);
    let reset = builder.buffer(word_buffer("reset").with_reset(true));
    let mut steps = vec![Step::clear(cleared), advance(&mut builder, read, written)];
    let modified = [drifts, input, cleared, cleared_last, written, reset];
    steps.extend(modified.map(|buffer| increase(&mut builder, buffer)));
    steps.extend([cleared_last, input].map(Step::clear));
    let graph = finish(builder, &[input], &[], steps);
    let warned: Vec<_> = graph.warnings().iter().map(Warning::buffer).collect();
    assert_eq!(warned, [drifts, input]);
    assert!(graph.warnings()[0].to_string().contains("`reset = true`"));
}

#[test]
fn work_is_summed_by_name_unless_a_launch_lacks_it() {
    let mut builder = GraphBuilder::new();
    let [small, large] = [32.0, 64.0].map(|size| {
        let kernel = Kernel::new("sum", "mock", []).with_overrides(vec![("WG".into(), size)]);
        Launch::new(builder.kernel(kernel), [1; 3])
    });
    let repeated = Loop::repeat(3, vec![small.with_flops(10).with_bytes(4).into()]);
    let steps = vec![repeated.into(), large.with_flops(5).into()];
    let graph = finish(builder, &[], &[], steps);
    assert_eq!(graph.kernels().len(), 2);
    let [sum] = &graph.work("main").unwrap()[..] else {
        panic!("one name has one total");
    };
    let totals = (&*sum.name, sum.launches, sum.flops, sum.bytes);
    assert_eq!(totals, ("sum", 4, Some(35), None));
}
