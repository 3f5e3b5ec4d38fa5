//! The black-box tests' `#[test]`.
//!
//! A test finds out deep in its set-up that a program cannot be had, and Rust's harness has no way to
//! skip it from there. So each test's body runs in `strew_test_support::unless_lacking`.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

#[proc_macro_attribute]
pub fn test(_: TokenStream, function: TokenStream) -> TokenStream {
    let code = |text: &str| text.parse::<TokenStream>().expect("it is Rust");
    let around = |delimiter, inside| TokenTree::Group(Group::new(delimiter, inside));
    let mut signature = Vec::from_iter(function);
    let mut closure = code("||");
    closure.extend(signature.pop());
    let mut body = code("::strew_test_support::unless_lacking");
    body.extend([around(Delimiter::Parenthesis, closure)]);
    let attribute = code("#[::core::prelude::v1::test]").into_iter();
    attribute.chain(signature).chain([around(Delimiter::Brace, body)]).collect()
}
