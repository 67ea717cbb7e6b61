//! The loader, on a small executable that is put together by hand.

use super::*;
use crate::{abi, loader};
use halmark_hal::{ErrorKind, ExecutableSource};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

// The file, which is also the read-only segment.
const SEGMENTS: usize = 0x40;
const DYNAMIC: usize = 0x140;
const HASH: usize = 0x1c0;
const SYMBOLS: usize = 0x1d0;
const STRINGS: usize = 0x200;
const NAME: usize = 0x230;
const ATTRIBUTES: usize = 0x240;
const RELOCATIONS: usize = 0x280;
const CODE_IN_FILE: usize = 0x380;
const DATA_IN_FILE: usize = 0x400;
const FILE_BYTES: usize = 0x4c0;
// The other two segments in memory, apart for any page size.
const CODE: usize = 0x10000;
const DATA: usize = 0x20000;
// Within the code.
const KERNEL: usize = 0x40;
// Within the data, which starts with the library.
const HEADER: usize = 0x80;
const ENTRIES: usize = 0xa0;
const NAMES: usize = 0xa8;

struct Processor {
    machine: usize,
    relative: usize,
    /// Returns the start of the data if asked for the version in its header, and else null.
    query: Vec<u8>,
    /// Stores the executable's first constant in the first binding.
    kernel: Vec<u8>,
}

fn x86_64() -> Processor {
    let query: [&[u8]; 6] = [
        &[0x48, 0x8d, 0x05, 0xf9, 0xff, 0, 0], // lea rax, [DATA]
        &[0x48, 0x8b, 0x08],                   // mov rcx, [rax]
        &[0x39, 0x39],                         // cmp [rcx], edi
        &[0x74, 0x02],                         // je +2
        &[0x31, 0xc0],                         // xor eax, eax
        &[0xc3],                               // ret
    ];
    let kernel: [&[u8]; 7] = [
        &[0x48, 0x8b, 0x07],       // mov rax, [rdi]
        &[0x8b, 0x00],             // mov eax, [rax]
        &[0x48, 0x8b, 0x4e, 0x20], // mov rcx, [rsi + 32]
        &[0x48, 0x8b, 0x09],       // mov rcx, [rcx]
        &[0x89, 0x01],             // mov [rcx], eax
        &[0x31, 0xc0],             // xor eax, eax
        &[0xc3],                   // ret
    ];
    Processor {
        machine: 62,
        relative: 8,
        query: query.concat(),
        kernel: kernel.concat(),
    }
}

fn aarch64() -> Processor {
    let query: [u32; 6] = [
        0x1008_0002, // adr x2, DATA
        0xf940_0043, // ldr x3, [x2]
        0xb940_0063, // ldr w3, [x3]
        0x6b00_007f, // cmp w3, w0
        0x9a9f_0040, // csel x0, x2, xzr, eq
        0xd65f_03c0, // ret
    ];
    let kernel: [u32; 7] = [
        0xf940_0000, // ldr x0, [x0]
        0xb940_0000, // ldr w0, [x0]
        0xf940_1021, // ldr x1, [x1, 32]
        0xf940_0021, // ldr x1, [x1]
        0xb900_0020, // str w0, [x1]
        0x5280_0000, // mov w0, 0
        0xd65f_03c0, // ret
    ];
    Processor {
        machine: 183,
        relative: 1027,
        query: query.map(u32::to_le_bytes).concat(),
        kernel: kernel.map(u32::to_le_bytes).concat(),
    }
}

/// The host's processor, and another.
fn processors() -> [Processor; 2] {
    if cfg!(target_arch = "x86_64") {
        [x86_64(), aarch64()]
    } else {
        [aarch64(), x86_64()]
    }
}

fn put(file: &mut [u8], offset: usize, bytes: &[u8]) {
    file[offset..][..bytes.len()].copy_from_slice(bytes);
}

fn put_fields(file: &mut [u8], offset: usize, fields: &[usize]) {
    let bytes: Vec<u8> = fields.iter().flat_map(|it| it.to_le_bytes()).collect();
    put(file, offset, &bytes);
}

fn build(processor: &Processor) -> Vec<u8> {
    let mut bytes = vec![0; FILE_BYTES];
    let file = &mut bytes;
    put(file, 0, b"\x7fELF\x02\x01\x01");
    put_fields(
        file,
        16,
        &[3 | processor.machine << 16 | 1 << 32, 0, SEGMENTS],
    );
    put(file, 52, &[64, 0, 56, 0, 4, 0]);
    let segments = [
        (1, 4, 0, 0, CODE_IN_FILE),
        (1, 5, CODE_IN_FILE, CODE, DATA_IN_FILE - CODE_IN_FILE),
        (1, 6, DATA_IN_FILE, DATA, FILE_BYTES - DATA_IN_FILE),
        (2, 4, DYNAMIC, DYNAMIC, 6 * 16),
    ];
    for (index, (kind, flags, offset, address, size)) in segments.into_iter().enumerate() {
        let fields = [kind | flags << 32, offset, address, address, size, size, 1];
        put_fields(file, SEGMENTS + index * 56, &fields);
    }
    let pointers = [
        (0, DATA + HEADER),
        (16, DATA + NAMES),
        (32, DATA + ENTRIES),
        (40, ATTRIBUTES),
        (64, DATA + NAMES),
        (HEADER + 8, NAME),
        (ENTRIES, CODE + KERNEL),
        (NAMES, NAME),
    ];
    for (index, (place, target)) in pointers.into_iter().enumerate() {
        put_fields(
            file,
            RELOCATIONS + index * 24,
            &[DATA + place, processor.relative, target],
        );
    }
    let tags = [
        4,
        HASH,
        5,
        STRINGS,
        6,
        SYMBOLS,
        7,
        RELOCATIONS,
        8,
        pointers.len() * 24,
    ];
    put_fields(file, DYNAMIC, &tags);
    put(file, HASH + 4, &[2]);
    put_fields(file, SYMBOLS + 24, &[1 | 0x12 << 32 | 1 << 48, CODE]);
    put(file, STRINGS + 1, abi::QUERY_SYMBOL.as_bytes());
    put(file, NAME, b"store");
    put(file, ATTRIBUTES + 8, &[1, 0, 2, 1]);
    put(file, CODE_IN_FILE, &processor.query);
    put(file, CODE_IN_FILE + KERNEL, &processor.kernel);
    put(file, DATA_IN_FILE + 24, &[1]);
    put(file, DATA_IN_FILE + 104, &[1]);
    put(file, DATA_IN_FILE + HEADER, &[6]);
    bytes
}

fn load(data: &[u8]) -> Result<Executable> {
    let mut source = ExecutableSource::new(loader::HOST.unwrap().0, data);
    source.constants = &[42];
    local_sync()?.load_executable(&source)
}

#[test]
fn a_loaded_kernel_runs_with_its_constants() {
    // Executables lie at any offset in their modules.
    let shifted = [vec![0], build(&processors()[0])].concat();
    let code = load(&shifted[1..]).unwrap();
    assert_eq!(code.functions(), [FunctionInfo::new("store", 2, 1)]);
    for device in devices() {
        let buffer = device.allocate(4).unwrap();
        let dispatch = launch(&code, [1; 3], &[0, 0], buffer.whole().into());
        run(&device, |it| it.dispatch(dispatch)).unwrap();
        assert_eq!(words(&device, &buffer), [42]);
    }
}

#[test]
fn code_for_another_processor_is_not_loaded() {
    let file = build(&processors()[1]);
    assert!(
        load(&file)
            .unwrap_err()
            .to_string()
            .contains("another processor")
    );
}

#[test]
fn each_fault_is_named() {
    let cases: &[(usize, &[u8], &str)] = &[
        (0, b"MZ", "not an ELF file"),
        (4, &[1], "32-bit"),
        (16, &[2], "not a shared object"),
        (
            SEGMENTS + 56 + 4,
            &[7],
            "code and writable data in one page",
        ),
        (SEGMENTS + 56 + 16, &[0, 0, 0], "segments overlap"),
        (SEGMENTS + 112 + 16, &[0x80, 0, 1], "outside its segments"),
        (SEGMENTS + 112 + 45, &[1], "past the limit"),
        (SEGMENTS + 168, &[7], "thread-local storage"),
        (DYNAMIC + 80, &[1], "a system library"),
        (RELOCATIONS + 8, &[99, 0], "relocations of type 99"),
        (RELOCATIONS + 6 * 24 + 18, &[2], "outside its code"),
        (STRINGS + 1, b"x", "does not export"),
        (
            DATA_IN_FILE + HEADER,
            &[7],
            "version 7 of the library interface",
        ),
        (DATA_IN_FILE + HEADER + 20, &[1], "sanitizer"),
        (
            DATA_IN_FILE + 8,
            &[1],
            "imports `store`, which no plugin has",
        ),
        (
            DATA_IN_FILE + 24,
            &[0xff; 4],
            "the CPU executable is damaged",
        ),
        (
            DATA_IN_FILE + 104,
            &[3],
            "takes 3 constants, but was given 1",
        ),
    ];
    for &(offset, bytes, expected) in cases {
        let mut file = build(&processors()[0]);
        put(&mut file, offset, bytes);
        let message = load(&file).unwrap_err().to_string();
        assert!(message.contains(expected), "{expected}: {message}");
    }
}

#[test]
fn a_dynamic_section_too_long_to_search_is_refused() {
    let mut file = build(&processors()[0]);
    let size = 257 * 16;
    file.resize(DYNAMIC + size, 0);
    put_fields(&mut file, SEGMENTS + 32, &[DYNAMIC + size; 2]);
    put_fields(&mut file, SEGMENTS + 3 * 56 + 32, &[size; 2]);
    let message = read_without_running(&file).unwrap_err().to_string();
    assert!(message.contains("over 256 entries"), "{message}");
}

fn read_without_running(file: &[u8]) -> Result<()> {
    loader::Mapped::new(file, crate::abi::QUERY_SYMBOL)?.check_tables(DATA as u64)
}

#[test]
fn every_truncation_is_an_error() {
    let file = build(&processors()[0]);
    for length in 0..file.len() {
        let error = read_without_running(&file[..length]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidExecutable);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Damaged code is parsed and mapped, but never run.
    #[test]
    fn damage_is_an_error_or_harmless(
        fields in prop::collection::vec(
            (0..FILE_BYTES / 8, prop_oneof![0..0x500_usize, DATA..DATA + 0x100, !0x80_usize.., any::<usize>()]),
            0..3,
        ),
        (offset, byte) in (0..FILE_BYTES, any::<u8>()),
    ) {
        let mut file = build(&processors()[0]);
        for (index, value) in fields {
            put_fields(&mut file, index * 8, &[value]);
        }
        file[offset] = byte;
        if let Err(error) = read_without_running(&file) {
            prop_assert!(matches!(error.kind(), ErrorKind::InvalidExecutable | ErrorKind::Unsupported));
        }
    }
}
