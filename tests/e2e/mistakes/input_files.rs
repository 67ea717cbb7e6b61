//! Inputs from files that NumPy wrote.

use tempfile::TempDir;

use crate::support::*;

fn arrays() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let script = "
import ml_dtypes, numpy as np
a = np.arange(1, 7, dtype='f4').reshape(2, 3)
for version in 1, 2, 3:
    with open(f'v{version}.npy', 'wb') as file:
        np.lib.format.write_array(file, a, (version, 0))
for name, array in dict(
    fortran=np.asfortranarray(a), big=a.astype('>f4'), both=np.asfortranarray(a, '>f4'),
    double=a.astype('f8'), scalar=np.float32(2.5), empty=a[:0], mask=np.array([1, 0, 1, 1], bool),
    brain=np.array([1.5, -256], ml_dtypes.bfloat16), long=np.array([5, -6], 'i8'),
).items():
    np.save(name, array)
np.savez('one', a)
np.savez_compressed('two', ids=[[7, 8]], mask=[[1, 0]])
a.tofile('exact.bin')
a.ravel()[:5].tofile('short.bin')
np.append(a, a).tofile('long.bin')
open('cut.npy', 'wb').write(open('v1.npy', 'rb').read()[:-4])
open('npy.bin', 'wb').write(open('v1.npy', 'rb').read())
";
    python(script).current_dir(&folder).run().success();
    folder
}

#[test]
fn every_layout_gives_the_same_elements() {
    let folder = arrays();
    let check = |function, text: &str, printed| {
        let run = echo(function).arg(format!("--input={text}"));
        assert_prints(&run.current_dir(&folder).run(), printed);
    };
    for text in [
        "@v1.npy",
        "@v2.npy",
        "@v3.npy",
        "@fortran.npy",
        "@big.npy",
        "@both.npy",
        "@one.npz",
        "2x3xf32=@exact.bin",
        "2x3xf32=@v1.npy",
        "2x3xf32=@npy.bin",
        "2x3xf32=@double.npy",
    ] {
        check("floats", text, "2x3xf32=[1 2 3][4 5 6]");
    }
    check("point", "@scalar.npy", "f32=2.5");
    check("rows", "@empty.npy", "0x3xf32=");
    check("mask", "@mask.npy", "4xi1=01 00 01 01");
    check("brains", "@brain.npy", "2xbf16=1.5 -256");

    let archive = [
        "--input=@two.npz",
        "--expected_output=1x2xi64=7 8",
        "--expected_output=1x2xi64=1 0",
    ];
    echo("pair")
        .args(archive)
        .current_dir(&folder)
        .run()
        .success()
        .stderr_has("[SUCCESS]");
}

#[test]
fn a_file_that_does_not_fit_is_refused() {
    let folder = arrays();
    for (text, words) in [
        ("@double.npy", "2x3xf32=@double.npy"),
        ("2x3xf32=@long.bin", "48 bytes"),
        ("2x3xf32=@short.bin", "too short"),
        ("2x3xf32=@long.npy", "long.npy"),
        ("@cut.npy", "truncated"),
        ("@gone.npy", "gone.npy"),
        ("@two.npz:labels", "ids"),
    ] {
        let run = echo("floats").arg(format!("--input={text}"));
        assert_refused(&run.current_dir(&folder).run(), 1, &[words]);
    }
}

#[test]
fn equal_integers_match_whatever_their_label() {
    let folder = arrays();
    let run = |flags: [&str; 2]| echo("longs").args(flags).current_dir(&folder).run();
    run(["--input=2xi64=5 -6", "--output=@own.npy"]).success();
    for expected in ["@long.npy", "@own.npy", "2xsi64=5 -6"] {
        let expected = format!("--expected_output={expected}");
        run(["--input=2xi64=5 -6", &expected])
            .success()
            .stderr_has("[SUCCESS]");
        run(["--input=2xi64=5 6", &expected])
            .code(1)
            .stderr_has("[FAILED]");
    }
    run(["--input=@long.npy", "--expected_output=2xi64=5 -6"]).success();
    run(["--input=2xi64=5 6", "--expected_output=2xui64=5 6"]).success();
}
