//! The list of targets. Each is a module with a `TARGET`, and gets a test of its own name.

mod dispatch_name;

macro_rules! targets {
    ($($name:ident,)*) => {
        /// Every target, by name.
        pub static TARGETS: &[(&str, crate::Target)] = &[$((stringify!($name), $name::TARGET)),*];

        $(#[test]
        fn $name() {
            crate::mutation::run(stringify!($name), &$name::TARGET);
        })*
    };
}

targets! {
    dispatch_name,
}
