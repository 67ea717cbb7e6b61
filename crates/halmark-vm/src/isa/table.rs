//! Every instruction of bytecode 17.0. Decoding, verifying, constant propagation and the
//! interpreter's arithmetic all come from this table.

use super::Field::{self, *};
use super::{divisor, exponent, nearest, opcodes};
use crate::Error;
use crate::ValueType::{F32, F64, I32, I64, Ref};
use crate::value::Scalar;

opcodes! {
    stateful {
        // Constants.
        0x0D ConstI32 "const.i32" [Constant(I32), Write(I32)];
        0x0F ConstI64 "const.i64" [Constant(I64), Write(I64)];
        0xE005 ConstF32 "const.f32" [Constant(F32), Write(F32)];
        0xE105 ConstF64 "const.f64" [Constant(F64), Write(F64)];
        0x10 ConstRefZero "const.ref.zero" [Write(Ref)];
        0x11 ConstRefRodata "const.ref.rodata" [Rodata, Write(Ref)];

        // Globals.
        0x00 GlobalLoadI32 "global.load.i32" [Global(I32), Write(I32)];
        0x01 GlobalStoreI32 "global.store.i32" [Global(I32), Read(I32)];
        0x02 GlobalLoadIndirectI32 "global.load.indirect.i32" [Read(I32), Write(I32)];
        0x03 GlobalStoreIndirectI32 "global.store.indirect.i32" [Read(I32), Read(I32)];
        0x04 GlobalLoadI64 "global.load.i64" [Global(I64), Write(I64)];
        0x05 GlobalStoreI64 "global.store.i64" [Global(I64), Read(I64)];
        0x06 GlobalLoadIndirectI64 "global.load.indirect.i64" [Read(I32), Write(I64)];
        0x07 GlobalStoreIndirectI64 "global.store.indirect.i64" [Read(I32), Read(I64)];
        0xE000 GlobalLoadF32 "global.load.f32" [Global(F32), Write(F32)];
        0xE001 GlobalStoreF32 "global.store.f32" [Global(F32), Read(F32)];
        0xE002 GlobalLoadIndirectF32 "global.load.indirect.f32" [Read(I32), Write(F32)];
        0xE003 GlobalStoreIndirectF32 "global.store.indirect.f32" [Read(I32), Read(F32)];
        0xE100 GlobalLoadF64 "global.load.f64" [Global(F64), Write(F64)];
        0xE101 GlobalStoreF64 "global.store.f64" [Global(F64), Read(F64)];
        0xE102 GlobalLoadIndirectF64 "global.load.indirect.f64" [Read(I32), Write(F64)];
        0xE103 GlobalStoreIndirectF64 "global.store.indirect.f64" [Read(I32), Read(F64)];
        0x08 GlobalLoadRef "global.load.ref" [Global(Ref), TypeId, Write(Ref)];
        0x09 GlobalStoreRef "global.store.ref" [Global(Ref), TypeId, Read(Ref)];
        0x0A GlobalLoadIndirectRef "global.load.indirect.ref" [Read(I32), TypeId, Write(Ref)];
        0x0B GlobalStoreIndirectRef "global.store.indirect.ref" [Read(I32), TypeId, Read(Ref)];

        // References.
        0x86 AssignRef "assign.ref" [Read(Ref), Write(Ref)];
        0x82 CastAnyRef "cast.any.ref" [Read(Ref), TypeId, Write(Ref)];
        0x85 DiscardRefs "discard.refs" [Each(Ref)];
        0x53 CmpEqRef "cmp.eq.ref" [Read(Ref), Read(Ref), Write(I32)];
        0x54 CmpNeRef "cmp.ne.ref" [Read(Ref), Read(Ref), Write(I32)];
        0x55 CmpNzRef "cmp.nz.ref" [Read(Ref), Write(I32)];
        0x1E SelectRef "select.ref" [Read(I32), TypeId, Read(Ref), Read(Ref), Write(Ref)];

        // Switches: the index, the default and the cases.
        0x1F SwitchI32 "switch.i32" [Read(I32), Read(I32), Each(I32), Write(I32)];
        0x20 SwitchI64 "switch.i64" [Read(I32), Read(I64), Each(I64), Write(I64)];
        0xE009 SwitchF32 "switch.f32" [Read(I32), Read(F32), Each(F32), Write(F32)];
        0xE109 SwitchF64 "switch.f64" [Read(I32), Read(F64), Each(F64), Write(F64)];
        0x21 SwitchRef "switch.ref" [Read(I32), TypeId, Read(Ref), Each(Ref), Write(Ref)];

        // Lists.
        0x12 ListAlloc "list.alloc" [TypeId, Read(I32), Write(Ref)];
        0x13 ListReserve "list.reserve" [Read(Ref), Read(I32)];
        0x14 ListSize "list.size" [Read(Ref), Write(I32)];
        0x15 ListResize "list.resize" [Read(Ref), Read(I32)];
        0x16 ListGetI32 "list.get.i32" [Read(Ref), Read(I32), Write(I32)];
        0x17 ListSetI32 "list.set.i32" [Read(Ref), Read(I32), Read(I32)];
        0x18 ListGetI64 "list.get.i64" [Read(Ref), Read(I32), Write(I64)];
        0x19 ListSetI64 "list.set.i64" [Read(Ref), Read(I32), Read(I64)];
        0xE006 ListGetF32 "list.get.f32" [Read(Ref), Read(I32), Write(F32)];
        0xE007 ListSetF32 "list.set.f32" [Read(Ref), Read(I32), Read(F32)];
        0xE106 ListGetF64 "list.get.f64" [Read(Ref), Read(I32), Write(F64)];
        0xE107 ListSetF64 "list.set.f64" [Read(Ref), Read(I32), Read(F64)];
        0x1A ListGetRef "list.get.ref" [Read(Ref), Read(I32), TypeId, Write(Ref)];
        0x1B ListSetRef "list.set.ref" [Read(Ref), Read(I32), Read(Ref)];

        // Buffers. Loads, stores and fills count in elements, and the others in bytes.
        0x6C BufferAlloc "buffer.alloc" [Read(I64), Read(I32), Write(Ref)];
        0x6D BufferClone "buffer.clone" [Read(Ref), Read(I64), Read(I64), Read(I32), Write(Ref)];
        0x6E BufferLength "buffer.length" [Read(Ref), Write(I64)];
        0x6F BufferCopy "buffer.copy" [Read(Ref), Read(I64), Read(Ref), Read(I64), Read(I64)];
        0x70 BufferCompare "buffer.compare" [Read(Ref), Read(I64), Read(Ref), Read(I64), Read(I64), Write(I32)];
        0x84 BufferHash "buffer.hash" [Read(Ref), Read(I64), Read(I64), Write(I64)];
        0x62 BufferLoadI8U "buffer.load.i8.u" [Read(Ref), Read(I64), Write(I32)];
        0x63 BufferLoadI8S "buffer.load.i8.s" [Read(Ref), Read(I64), Write(I32)];
        0x64 BufferLoadI16U "buffer.load.i16.u" [Read(Ref), Read(I64), Write(I32)];
        0x65 BufferLoadI16S "buffer.load.i16.s" [Read(Ref), Read(I64), Write(I32)];
        0x66 BufferLoadI32 "buffer.load.i32" [Read(Ref), Read(I64), Write(I32)];
        0x67 BufferLoadI64 "buffer.load.i64" [Read(Ref), Read(I64), Write(I64)];
        0xE033 BufferLoadF32 "buffer.load.f32" [Read(Ref), Read(I64), Write(F32)];
        0xE139 BufferLoadF64 "buffer.load.f64" [Read(Ref), Read(I64), Write(F64)];
        0x68 BufferStoreI8 "buffer.store.i8" [Read(Ref), Read(I64), Read(I32)];
        0x69 BufferStoreI16 "buffer.store.i16" [Read(Ref), Read(I64), Read(I32)];
        0x6A BufferStoreI32 "buffer.store.i32" [Read(Ref), Read(I64), Read(I32)];
        0x6B BufferStoreI64 "buffer.store.i64" [Read(Ref), Read(I64), Read(I64)];
        0xE034 BufferStoreF32 "buffer.store.f32" [Read(Ref), Read(I64), Read(F32)];
        0xE13A BufferStoreF64 "buffer.store.f64" [Read(Ref), Read(I64), Read(F64)];
        0x71 BufferFillI8 "buffer.fill.i8" [Read(Ref), Read(I64), Read(I64), Read(I32)];
        0x72 BufferFillI16 "buffer.fill.i16" [Read(Ref), Read(I64), Read(I64), Read(I32)];
        0x73 BufferFillI32 "buffer.fill.i32" [Read(Ref), Read(I64), Read(I64), Read(I32)];
        0x74 BufferFillI64 "buffer.fill.i64" [Read(Ref), Read(I64), Read(I64), Read(I64)];
        0xE035 BufferFillF32 "buffer.fill.f32" [Read(Ref), Read(I64), Read(I64), Read(F32)];
        0xE13B BufferFillF64 "buffer.fill.f64" [Read(Ref), Read(I64), Read(I64), Read(F64)];

        // Control flow.
        0x56 Br "br" [Edge];
        0x57 CondBr "cond_br" [Read(I32), Edge, Edge];
        0x83 BrTable "br_table" [Read(I32), Edge, Edges];
        0x5D Yield "yield" [Edge];
        0x58 Call "call" [Callee, Operands, Results];
        0x59 CallVariadic "call.variadic" [Callee, Sizes, Operands, Results];
        0x87 CallYieldable "call.yieldable" [Callee, Operands, Target, Results];
        0x88 CallVariadicYieldable "call.variadic.yieldable" [Callee, Sizes, Operands, Target, Results];
        0x5C ImportResolved "import.resolved" [Callee, Write(I32)];
        0x5A Return "return" [Operands];
        0x5B Fail "fail" [Read(I32), Text];

        // Debugging. With no debugger attached, a break is a branch.
        0x5E Trace "trace" [Text, Operands];
        0x5F Print "print" [Text, Operands];
        0x61 Break "break" [Edge];
        0x60 CondBreak "cond_break" [Read(I32), Edge];
    }

    pure {
        // 32-bit integers.
        0x0C ConstI32Zero "const.i32.zero" () -> i32 = 0;
        0x1C SelectI32 "select.i32" (test: bool, a: i32, b: i32) -> i32 = if test { a } else { b };
        0x22 AddI32 "add.i32" (a: i32, b: i32) -> i32 = a.wrapping_add(b);
        0x23 SubI32 "sub.i32" (a: i32, b: i32) -> i32 = a.wrapping_sub(b);
        0x24 MulI32 "mul.i32" (a: i32, b: i32) -> i32 = a.wrapping_mul(b);
        0x25 DivI32S "div.i32.s" (a: i32, b: i32) -> i32 = a.wrapping_div(divisor(b)?);
        0x26 DivI32U "div.i32.u" (a: u32, b: u32) -> u32 = a.wrapping_div(divisor(b)?);
        0x27 RemI32S "rem.i32.s" (a: i32, b: i32) -> i32 = a.wrapping_rem(divisor(b)?);
        0x28 RemI32U "rem.i32.u" (a: u32, b: u32) -> u32 = a.wrapping_rem(divisor(b)?);
        0x29 FmaI32 "fma.i32" (a: i32, b: i32, c: i32) -> i32 = a.wrapping_mul(b).wrapping_add(c);
        0x77 AbsI32 "abs.i32" (a: i32) -> i32 = a.wrapping_abs();
        0x7A MinI32S "min.i32.s" (a: i32, b: i32) -> i32 = a.min(b);
        0x7B MinI32U "min.i32.u" (a: u32, b: u32) -> u32 = a.min(b);
        0x7C MaxI32S "max.i32.s" (a: i32, b: i32) -> i32 = a.max(b);
        0x7D MaxI32U "max.i32.u" (a: u32, b: u32) -> u32 = a.max(b);
        0x32 NotI32 "not.i32" (a: i32) -> i32 = !a;
        0x33 AndI32 "and.i32" (a: i32, b: i32) -> i32 = a & b;
        0x34 OrI32 "or.i32" (a: i32, b: i32) -> i32 = a | b;
        0x35 XorI32 "xor.i32" (a: i32, b: i32) -> i32 = a ^ b;
        0x75 CtlzI32 "ctlz.i32" (a: i32) -> u32 = a.leading_zeros();
        0x3A ShlI32 "shl.i32" (a: i32, b: u32) -> i32 = a.wrapping_shl(b);
        0x3B ShrI32S "shr.i32.s" (a: i32, b: u32) -> i32 = a.wrapping_shr(b);
        0x3C ShrI32U "shr.i32.u" (a: u32, b: u32) -> u32 = a.wrapping_shr(b);
        0x49 CmpEqI32 "cmp.eq.i32" (a: i32, b: i32) -> bool = a == b;
        0x4A CmpNeI32 "cmp.ne.i32" (a: i32, b: i32) -> bool = a != b;
        0x4B CmpLtI32S "cmp.lt.i32.s" (a: i32, b: i32) -> bool = a < b;
        0x4C CmpLtI32U "cmp.lt.i32.u" (a: u32, b: u32) -> bool = a < b;
        0x4D CmpNzI32 "cmp.nz.i32" (a: i32) -> bool = a != 0;

        // 64-bit integers.
        0x0E ConstI64Zero "const.i64.zero" () -> i64 = 0;
        0x1D SelectI64 "select.i64" (test: bool, a: i64, b: i64) -> i64 = if test { a } else { b };
        0x2A AddI64 "add.i64" (a: i64, b: i64) -> i64 = a.wrapping_add(b);
        0x2B SubI64 "sub.i64" (a: i64, b: i64) -> i64 = a.wrapping_sub(b);
        0x2C MulI64 "mul.i64" (a: i64, b: i64) -> i64 = a.wrapping_mul(b);
        0x2D DivI64S "div.i64.s" (a: i64, b: i64) -> i64 = a.wrapping_div(divisor(b)?);
        0x2E DivI64U "div.i64.u" (a: u64, b: u64) -> u64 = a.wrapping_div(divisor(b)?);
        0x2F RemI64S "rem.i64.s" (a: i64, b: i64) -> i64 = a.wrapping_rem(divisor(b)?);
        0x30 RemI64U "rem.i64.u" (a: u64, b: u64) -> u64 = a.wrapping_rem(divisor(b)?);
        0x31 FmaI64 "fma.i64" (a: i64, b: i64, c: i64) -> i64 = a.wrapping_mul(b).wrapping_add(c);
        0x78 AbsI64 "abs.i64" (a: i64) -> i64 = a.wrapping_abs();
        0x7E MinI64S "min.i64.s" (a: i64, b: i64) -> i64 = a.min(b);
        0x7F MinI64U "min.i64.u" (a: u64, b: u64) -> u64 = a.min(b);
        0x80 MaxI64S "max.i64.s" (a: i64, b: i64) -> i64 = a.max(b);
        0x81 MaxI64U "max.i64.u" (a: u64, b: u64) -> u64 = a.max(b);
        0x36 NotI64 "not.i64" (a: i64) -> i64 = !a;
        0x37 AndI64 "and.i64" (a: i64, b: i64) -> i64 = a & b;
        0x38 OrI64 "or.i64" (a: i64, b: i64) -> i64 = a | b;
        0x39 XorI64 "xor.i64" (a: i64, b: i64) -> i64 = a ^ b;
        0x76 CtlzI64 "ctlz.i64" (a: i64) -> u64 = a.leading_zeros().into();
        0x3D ShlI64 "shl.i64" (a: i64, b: u32) -> i64 = a.wrapping_shl(b);
        0x3E ShrI64S "shr.i64.s" (a: i64, b: u32) -> i64 = a.wrapping_shr(b);
        0x3F ShrI64U "shr.i64.u" (a: u64, b: u32) -> u64 = a.wrapping_shr(b);
        0x4E CmpEqI64 "cmp.eq.i64" (a: i64, b: i64) -> bool = a == b;
        0x4F CmpNeI64 "cmp.ne.i64" (a: i64, b: i64) -> bool = a != b;
        0x50 CmpLtI64S "cmp.lt.i64.s" (a: i64, b: i64) -> bool = a < b;
        0x51 CmpLtI64U "cmp.lt.i64.u" (a: u64, b: u64) -> bool = a < b;
        0x52 CmpNzI64 "cmp.nz.i64" (a: i64) -> bool = a != 0;

        // 32-bit floats.
        0xE004 ConstF32Zero "const.f32.zero" () -> f32 = 0.0;
        0xE008 SelectF32 "select.f32" (test: bool, a: f32, b: f32) -> f32 = if test { a } else { b };
        0xE00A AddF32 "add.f32" (a: f32, b: f32) -> f32 = a + b;
        0xE00B SubF32 "sub.f32" (a: f32, b: f32) -> f32 = a - b;
        0xE00C MulF32 "mul.f32" (a: f32, b: f32) -> f32 = a * b;
        0xE00D DivF32 "div.f32" (a: f32, b: f32) -> f32 = a / b;
        0xE00E RemF32 "rem.f32" (a: f32, b: f32) -> f32 = libm::remainderf(a, b);
        0xE00F FmaF32 "fma.f32" (a: f32, b: f32, c: f32) -> f32 = a * b + c;
        0xE011 NegF32 "neg.f32" (a: f32) -> f32 = -a;
        0xE037 MinF32 "min.f32" (a: f32, b: f32) -> f32 = if b < a { b } else { a };
        0xE038 MaxF32 "max.f32" (a: f32, b: f32) -> f32 = if a < b { b } else { a };
        0xE039 RoundF32Even "round.f32.even" (a: f32) -> f32 = a.round_ties_even();
        0xE036 RoundF32 "round.f32" (a: f32) -> f32 = a.round();
        0xE010 AbsF32 "abs.f32" (a: f32) -> f32 = a.abs();
        0xE012 CeilF32 "ceil.f32" (a: f32) -> f32 = a.ceil();
        0xE013 FloorF32 "floor.f32" (a: f32) -> f32 = a.floor();
        0xE01A AtanF32 "atan.f32" (a: f32) -> f32 = a.atan();
        0xE01C CosF32 "cos.f32" (a: f32) -> f32 = a.cos();
        0xE01D SinF32 "sin.f32" (a: f32) -> f32 = a.sin();
        0xE028 TanhF32 "tanh.f32" (a: f32) -> f32 = a.tanh();
        0xE01E ExpF32 "exp.f32" (a: f32) -> f32 = a.exp();
        0xE01F Exp2F32 "exp2.f32" (a: f32) -> f32 = a.exp2();
        0xE020 Expm1F32 "expm1.f32" (a: f32) -> f32 = a.exp_m1();
        0xE021 LogF32 "log.f32" (a: f32) -> f32 = a.ln();
        0xE024 Log2F32 "log2.f32" (a: f32) -> f32 = a.log2();
        0xE022 Log10F32 "log10.f32" (a: f32) -> f32 = a.log10();
        0xE023 Log1pF32 "log1p.f32" (a: f32) -> f32 = a.ln_1p();
        0xE027 SqrtF32 "sqrt.f32" (a: f32) -> f32 = a.sqrt();
        0xE026 RsqrtF32 "rsqrt.f32" (a: f32) -> f32 = 1.0 / a.sqrt();
        0xE029 ErfF32 "erf.f32" (a: f32) -> f32 = libm::erff(a);
        0xE01B Atan2F32 "atan2.f32" (a: f32, b: f32) -> f32 = a.atan2(b);
        0xE025 PowF32 "pow.f32" (a: f32, b: f32) -> f32 = a.powf(b);
        0xE03E FpowiF32 "fpowi.f32" (a: f32, b: i64) -> f32 = a.powi(exponent(b));
        0xE02A CmpEqF32O "cmp.eq.f32.o" (a: f32, b: f32) -> bool = a == b;
        0xE02B CmpEqF32U "cmp.eq.f32.u" (a: f32, b: f32) -> bool = a == b || a.is_nan() || b.is_nan();
        // IREE answers true for NaN even in the ordered form.
        0xE02C CmpNeF32O "cmp.ne.f32.o" (a: f32, b: f32) -> bool = a != b;
        0xE02D CmpNeF32U "cmp.ne.f32.u" (a: f32, b: f32) -> bool = a != b;
        0xE02E CmpLtF32O "cmp.lt.f32.o" (a: f32, b: f32) -> bool = a < b;
        0xE02F CmpLtF32U "cmp.lt.f32.u" (a: f32, b: f32) -> bool = a < b || a.is_nan() || b.is_nan();
        0xE030 CmpLteF32O "cmp.lte.f32.o" (a: f32, b: f32) -> bool = a <= b;
        0xE031 CmpLteF32U "cmp.lte.f32.u" (a: f32, b: f32) -> bool = a <= b || a.is_nan() || b.is_nan();
        0xE032 CmpNanF32 "cmp.nan.f32" (a: f32) -> bool = a.is_nan();

        // 64-bit floats.
        0xE104 ConstF64Zero "const.f64.zero" () -> f64 = 0.0;
        0xE108 SelectF64 "select.f64" (test: bool, a: f64, b: f64) -> f64 = if test { a } else { b };
        0xE10A AddF64 "add.f64" (a: f64, b: f64) -> f64 = a + b;
        0xE10B SubF64 "sub.f64" (a: f64, b: f64) -> f64 = a - b;
        0xE10C MulF64 "mul.f64" (a: f64, b: f64) -> f64 = a * b;
        0xE10D DivF64 "div.f64" (a: f64, b: f64) -> f64 = a / b;
        0xE10E RemF64 "rem.f64" (a: f64, b: f64) -> f64 = libm::remainder(a, b);
        0xE10F FmaF64 "fma.f64" (a: f64, b: f64, c: f64) -> f64 = a * b + c;
        0xE111 NegF64 "neg.f64" (a: f64) -> f64 = -a;
        0xE13D MinF64 "min.f64" (a: f64, b: f64) -> f64 = if b < a { b } else { a };
        0xE13E MaxF64 "max.f64" (a: f64, b: f64) -> f64 = if a < b { b } else { a };
        0xE13F RoundF64Even "round.f64.even" (a: f64) -> f64 = a.round_ties_even();
        0xE13C RoundF64 "round.f64" (a: f64) -> f64 = a.round();
        0xE110 AbsF64 "abs.f64" (a: f64) -> f64 = a.abs();
        0xE112 CeilF64 "ceil.f64" (a: f64) -> f64 = a.ceil();
        0xE113 FloorF64 "floor.f64" (a: f64) -> f64 = a.floor();
        0xE120 AtanF64 "atan.f64" (a: f64) -> f64 = a.atan();
        0xE122 CosF64 "cos.f64" (a: f64) -> f64 = a.cos();
        0xE123 SinF64 "sin.f64" (a: f64) -> f64 = a.sin();
        0xE12E TanhF64 "tanh.f64" (a: f64) -> f64 = a.tanh();
        0xE124 ExpF64 "exp.f64" (a: f64) -> f64 = a.exp();
        0xE125 Exp2F64 "exp2.f64" (a: f64) -> f64 = a.exp2();
        0xE126 Expm1F64 "expm1.f64" (a: f64) -> f64 = a.exp_m1();
        0xE127 LogF64 "log.f64" (a: f64) -> f64 = a.ln();
        0xE12A Log2F64 "log2.f64" (a: f64) -> f64 = a.log2();
        0xE128 Log10F64 "log10.f64" (a: f64) -> f64 = a.log10();
        0xE129 Log1pF64 "log1p.f64" (a: f64) -> f64 = a.ln_1p();
        0xE12D SqrtF64 "sqrt.f64" (a: f64) -> f64 = a.sqrt();
        0xE12C RsqrtF64 "rsqrt.f64" (a: f64) -> f64 = 1.0 / a.sqrt();
        0xE12F ErfF64 "erf.f64" (a: f64) -> f64 = libm::erf(a);
        0xE121 Atan2F64 "atan2.f64" (a: f64, b: f64) -> f64 = a.atan2(b);
        0xE12B PowF64 "pow.f64" (a: f64, b: f64) -> f64 = a.powf(b);
        0xE140 FpowiF64 "fpowi.f64" (a: f64, b: i64) -> f64 = a.powi(exponent(b));
        0xE130 CmpEqF64O "cmp.eq.f64.o" (a: f64, b: f64) -> bool = a == b;
        0xE131 CmpEqF64U "cmp.eq.f64.u" (a: f64, b: f64) -> bool = a == b || a.is_nan() || b.is_nan();
        // IREE answers true for NaN even in the ordered form.
        0xE132 CmpNeF64O "cmp.ne.f64.o" (a: f64, b: f64) -> bool = a != b;
        0xE133 CmpNeF64U "cmp.ne.f64.u" (a: f64, b: f64) -> bool = a != b;
        0xE134 CmpLtF64O "cmp.lt.f64.o" (a: f64, b: f64) -> bool = a < b;
        0xE135 CmpLtF64U "cmp.lt.f64.u" (a: f64, b: f64) -> bool = a < b || a.is_nan() || b.is_nan();
        0xE136 CmpLteF64O "cmp.lte.f64.o" (a: f64, b: f64) -> bool = a <= b;
        0xE137 CmpLteF64U "cmp.lte.f64.u" (a: f64, b: f64) -> bool = a <= b || a.is_nan() || b.is_nan();
        0xE138 CmpNanF64 "cmp.nan.f64" (a: f64) -> bool = a.is_nan();

        // Conversions.
        0x40 TruncI32I8 "trunc.i32.i8" (a: u32) -> u32 = (a as u8).into();
        0x43 ExtI8I32S "ext.i8.i32.s" (a: i32) -> i32 = (a as i8).into();
        0x44 ExtI8I32U "ext.i8.i32.u" (a: u32) -> u32 = (a as u8).into();
        0x41 TruncI32I16 "trunc.i32.i16" (a: u32) -> u32 = (a as u16).into();
        0x45 ExtI16I32S "ext.i16.i32.s" (a: i32) -> i32 = (a as i16).into();
        0x46 ExtI16I32U "ext.i16.i32.u" (a: u32) -> u32 = (a as u16).into();
        0x42 TruncI64I32 "trunc.i64.i32" (a: i64) -> i32 = a as i32;
        0x47 ExtI32I64S "ext.i32.i64.s" (a: i32) -> i64 = a.into();
        0x48 ExtI32I64U "ext.i32.i64.u" (a: u32) -> u64 = a.into();
        0xE114 TruncF64F32 "trunc.f64.f32" (a: f64) -> f32 = a as f32;
        0xE115 ExtF32F64 "ext.f32.f64" (a: f32) -> f64 = a.into();
        0xE014 CastSi32F32 "cast.si32.f32" (a: i32) -> f32 = a as f32;
        0xE016 CastF32Si32 "cast.f32.si32" (a: f32) -> i32 = nearest(a.into()) as i32;
        0xE015 CastUi32F32 "cast.ui32.f32" (a: u32) -> f32 = a as f32;
        0xE017 CastF32Ui32 "cast.f32.ui32" (a: f32) -> u32 = nearest(a.into()) as u32;
        0xE03C CastSi64F32 "cast.si64.f32" (a: i64) -> f32 = a as f32;
        0xE03A CastF32Si64 "cast.f32.si64" (a: f32) -> i64 = nearest(a.into()) as i64;
        0xE03D CastUi64F32 "cast.ui64.f32" (a: u64) -> f32 = a as f32;
        0xE03B CastF32Ui64 "cast.f32.ui64" (a: f32) -> u64 = nearest(a.into());
        0xE018 BitcastI32F32 "bitcast.i32.f32" (a: u32) -> f32 = f32::from_bits(a);
        0xE019 BitcastF32I32 "bitcast.f32.i32" (a: f32) -> u32 = a.to_bits();
        0xE116 CastSi32F64 "cast.si32.f64" (a: i32) -> f64 = a as f64;
        0xE118 CastF64Si32 "cast.f64.si32" (a: f64) -> i32 = nearest(a) as i32;
        0xE117 CastUi32F64 "cast.ui32.f64" (a: u32) -> f64 = a as f64;
        0xE119 CastF64Ui32 "cast.f64.ui32" (a: f64) -> u32 = nearest(a) as u32;
        0xE11A CastSi64F64 "cast.si64.f64" (a: i64) -> f64 = a as f64;
        0xE11C CastF64Si64 "cast.f64.si64" (a: f64) -> i64 = nearest(a) as i64;
        0xE11B CastUi64F64 "cast.ui64.f64" (a: u64) -> f64 = a as f64;
        0xE11D CastF64Ui64 "cast.f64.ui64" (a: f64) -> u64 = nearest(a);
        0xE11E BitcastI64F64 "bitcast.i64.f64" (a: u64) -> f64 = f64::from_bits(a);
        0xE11F BitcastF64I64 "bitcast.f64.i64" (a: f64) -> u64 = a.to_bits();
    }
}
