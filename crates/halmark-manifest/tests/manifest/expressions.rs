use crate::support::{assert_refused, open};
use halmark_manifest::Settings;

fn evaluate(expression: &str) -> Result<i64, String> {
    let manifest = format!(
        "format = 1\ndims = {{ result = '{expression}', n = 10, m = 'n * 2', loop = 'n' }}\n\
         buffers.x = {{ type = 'u32', shape = [] }}\nfunctions.main.steps = [{{ clear = 'x' }}]"
    );
    Ok(open(&manifest, "")?.dims(&Settings::new()).unwrap()[0].1)
}

#[test]
fn values() {
    for (expression, expected) in [
        ("1 + 2 * 3", 7),
        ("(1 + 2) * 3", 9),
        ("n - 3 - 2", 5),
        ("m / 3 % 4", 2),
        ("-7 / 2", -3),
        ("1 << 2 + 1", 8),
        ("0x100 >> 4", 16),
        ("1_000", 1000),
        ("ceil_div(n, 4)", 3),
        ("ceil_div(n, 5)", 2),
        ("ceil_div(-7, 2)", -3),
        ("ceil_div(9223372036854775807, 2)", 1 << 62),
        ("min(n, m, 4) + max(n, m)", 24),
        ("n < m && m <= 20 && n != m", 1),
        ("n > m || n >= 11 || n == 9", 0),
        ("1 || 0 && 0", 1),
        ("!n + !!n + true", 2),
        ("0 && 1 / 0", 0),
        ("n || 1 / 0", 1),
    ] {
        assert_eq!(evaluate(expression), Ok(expected), "{expression}");
    }
}

#[test]
fn mistakes() {
    for (expression, expected) in [
        ("n / (m - 20)", "division by zero, where n = 10, m = 20"),
        ("n % 0", "division by zero"),
        ("ceil_div(n, 0)", "division by zero"),
        ("1 << 63", "overflows"),
        ("9223372036854775807 + 1", "overflows"),
        ("(-9223372036854775807 - 1) / -1", "overflows"),
        ("1 << 64", "cannot shift by 64"),
        ("1 >> -1", "cannot shift by -1"),
        ("1.5", "1.5 is not an integer"),
        ("1 < n < 3", "do not chain"),
        ("0 && N", "unknown name `N`; did you mean `n`?"),
        ("ceildiv(n, 2)", "did you mean `ceil_div`?"),
        ("min(n)", "expected `,`"),
        ("ceil_div(n, 1, 2)", "expected `)`"),
        ("n n", "expected an operator"),
        ("", "the expression ends"),
        ("result + 1", "defined in terms of itself"),
        (&"(".repeat(100_000), "levels of nesting"),
        (&"-".repeat(100_000), "levels of nesting"),
        (&"1+".repeat(100_000), "256 operands"),
    ] {
        assert_refused(evaluate(expression), expected);
    }
}
