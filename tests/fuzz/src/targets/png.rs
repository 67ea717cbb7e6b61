//! PNG files, as they are and as other texels.

use halmark_tensor::{ElementType, Tensor, Value, ValueParser};

use crate::Target;
use crate::support::{explained, explained_in, scratch_file};

/// Deflate packs up to a thousand bytes into one, and a bit of those may become a texel.
pub(super) const TARGET: Target = Target {
    memory: 64 << 20,
    ..Target::new(harness, seeds)
};

fn read(bytes: &[u8]) -> Option<Tensor> {
    let path = scratch_file("image.png", bytes);
    match explained_in(
        &path,
        ValueParser::default().parse(&[format!("@{}", path.display())], &[]),
    )?
    .pop()
    {
        Some(Value::Tensor(image)) => Some(image),
        other => panic!("an image was read as {other:?}"),
    }
}

fn saved(image: &Tensor) -> Vec<u8> {
    let mut bytes = Vec::new();
    image.write_png(&mut bytes).unwrap();
    bytes
}

fn harness(input: &[u8]) {
    if let Some(image) = read(input) {
        assert_eq!(read(&saved(&image)).as_ref(), Some(&image));
        explained(image.to_texels(ElementType::F16, 2, true));
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        "2x3xui8=random(0,256)",
        "3x2x3xui16=random(0,65536)",
        "4x4x4xf32=random",
    ];
    texts.map(|text| saved(&text.parse().unwrap())).into()
}
