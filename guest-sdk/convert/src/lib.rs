//! Conversions between the types that are generated from WIT and hand-written ones.
//!
//! The host and the SDK each have types of their own, so that a new version of the contract changes
//! only their conversions. Where two types have the same shape, a line of [`records!`] or
//! [`variants!`] converts both ways. It stops compiling when either of them changes.

/// As [`Into`], but it also reaches through lists, options, results and pairs.
pub trait Convert<T> {
    fn convert(self) -> T;
}

macro_rules! unchanged {
    ($($type:ty),+) => {$(
        impl Convert<$type> for $type {
            fn convert(self) -> $type {
                self
            }
        }
    )+};
}

unchanged!((), bool, u16, u32, u64, i64, String, Vec<u8>);

impl<A: Convert<B>, B> Convert<Vec<B>> for Vec<A> {
    fn convert(self) -> Vec<B> {
        self.into_iter().map(Convert::convert).collect()
    }
}

impl<A: Convert<B>, B> Convert<Option<B>> for Option<A> {
    fn convert(self) -> Option<B> {
        self.map(Convert::convert)
    }
}

impl<A: Convert<B>, B, E: Convert<F>, F> Convert<Result<B, F>> for Result<A, E> {
    fn convert(self) -> Result<B, F> {
        self.map(Convert::convert).map_err(Convert::convert)
    }
}

impl<A: Convert<B>, B, C: Convert<D>, D> Convert<(B, D)> for (A, C) {
    fn convert(self) -> (B, D) {
        (self.0.convert(), self.1.convert())
    }
}

/// Converts both ways between structs: `wit::Row = Row { parameters, typed }`. A field that is
/// named differently is written `theirs = ours`.
#[macro_export]
macro_rules! records {
    (@both $theirs:ty, $ours:ty, $([$their:ident $our:ident $($unused:ident)?])+) => {
        $crate::records!(@one $theirs, $ours, $($their $our)+);
        $crate::records!(@one $ours, $theirs, $($our $their)+);
    };
    (@one $from:ty, $to:ty, $($old:ident $new:ident)+) => {
        impl $crate::Convert<$to> for $from {
            fn convert(self) -> $to {
                type To = $to;
                To { $($new: $crate::Convert::convert(self.$old)),+ }
            }
        }
    };
    ($($theirs:ty = $ours:ty { $($field:ident $(= $renamed:ident)?),+ $(,)? })+) => {$(
        $crate::records!(@both $theirs, $ours, $([$field $($renamed)? $field])+);
    )+};
}

/// Converts both ways between enums: `wit::Verdict = Verdict { Keep, Deny(reason) }`.
#[macro_export]
macro_rules! variants {
    (@one $from:ty, $to:ty, $($case:ident $(($payload:ident))?),+ $(,)?) => {
        impl $crate::Convert<$to> for $from {
            fn convert(self) -> $to {
                type To = $to;
                match self {
                    $(Self::$case $(($payload))? => To::$case $(($crate::Convert::convert($payload)))?),+
                }
            }
        }
    };
    ($($theirs:ty = $ours:ty { $($cases:tt)+ })+) => {$(
        $crate::variants!(@one $theirs, $ours, $($cases)+);
        $crate::variants!(@one $ours, $theirs, $($cases)+);
    )+};
}
