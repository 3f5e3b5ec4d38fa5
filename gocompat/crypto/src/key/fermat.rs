//! Fermat's test to base 2, where nearly all the time of making a key goes.
//!
//! WebAssembly has neither a carry flag nor a 128-bit product, which makes general big-number
//! libraries slow there. With 28-bit limbs, a whole column of products adds up in one `u64`.
//! This only weeds out composites: a fault here could not let one through.

use crypto_bigint::{BoxedUint, NonZero, Resize};

const LIMB_BITS: u32 = 28;
const MASK: u64 = (1 << LIMB_BITS) - 1;

/// Whether 2ⁿ = 2 modulo `n`, which is odd and has at most 2048 bits.
pub fn passes(n: &BoxedUint) -> bool {
    // With four spare bits, results stay below 2n and need no final subtraction.
    let len = (n.bit_width() + 4).div_ceil(LIMB_BITS);
    let Some(divisor) = NonZero::new(n.clone()).into_option() else { return false };
    let radix = BoxedUint::one().resize(len * LIMB_BITS + 1).shl(len * LIMB_BITS);
    let modulus = Montgomery::new(limbs(n, len));
    let mut power = limbs(&radix.rem(&divisor), len);
    for bit in (0..n.bit_width()).rev() {
        let (mirrored, doubling) = (mirror(&power), n.bit(bit).to_u8());
        power = modulus.reduce(|column| square_column(&power, &mirrored, column) << doubling);
    }
    let plain = modulus.reduce(|column| power.get(column).copied().unwrap_or(0).into());
    plain == limbs(&BoxedUint::from(2u8), len)
}

struct Montgomery {
    /// The limbs of the modulus, highest first, so that every sum runs forwards.
    mirrored: Vec<u32>,
    negated_inverse: u64,
}

impl Montgomery {
    fn new(modulus: Vec<u32>) -> Self {
        let refine = |inverse: u32, _| {
            inverse.wrapping_mul(2u32.wrapping_sub(modulus[0].wrapping_mul(inverse)))
        };
        let inverse = (0..5).fold(1, refine);
        Self { mirrored: mirror(&modulus), negated_inverse: inverse.wrapping_neg().into() }
    }

    /// Divides the number with these column sums by the radix, modulo the modulus.
    fn reduce(&self, column_sum: impl Fn(usize) -> u64) -> Vec<u32> {
        let len = self.mirrored.len();
        let mut limbs = Vec::with_capacity(len);
        let mut sum = 0;
        for column in 0..len {
            sum += column_sum(column) + dot(&limbs, &self.mirrored[len - 1 - column..]);
            let factor = sum.wrapping_mul(self.negated_inverse) & MASK;
            sum = (sum + factor * u64::from(self.mirrored[len - 1])) >> LIMB_BITS;
            limbs.push(factor as u32);
        }
        // Each factor makes room for a limb of the result just as it is no longer needed.
        for at in 0..len {
            sum += column_sum(len + at) + dot(&limbs[at + 1..], &self.mirrored);
            limbs[at] = (sum & MASK) as u32;
            sum >>= LIMB_BITS;
        }
        limbs
    }
}

fn square_column(limbs: &[u32], mirrored: &[u32], column: usize) -> u64 {
    let first = (column + 1).saturating_sub(limbs.len());
    let partners = &mirrored[limbs.len() - 1 + first - column..];
    let middle = if column.is_multiple_of(2) { u64::from(limbs[column / 2]) } else { 0 };
    2 * dot(&limbs[first..column.div_ceil(2)], partners) + middle * middle
}

/// Eight products a round, because the sandbox checks its deadline in every round of a loop.
fn dot(left: &[u32], right: &[u32]) -> u64 {
    let sum = |left: &[u32], right: &[u32]| -> u64 {
        left.iter().zip(right).map(|(&left, &right)| u64::from(left) * u64::from(right)).sum()
    };
    let (chunks, tail) = left.as_chunks::<8>();
    let whole = chunks.iter().zip(right.as_chunks::<8>().0).map(|(left, right)| sum(left, right));
    whole.sum::<u64>() + sum(tail, &right[8 * chunks.len()..])
}

fn mirror(limbs: &[u32]) -> Vec<u32> {
    limbs.iter().rev().copied().collect()
}

fn limbs(number: &BoxedUint, len: u32) -> Vec<u32> {
    let bit = |at| u32::from(number.bit_vartime(at));
    let limb = |index| (0..LIMB_BITS).map(|at| bit(index * LIMB_BITS + at) << at).sum();
    (0..len).map(limb).collect()
}
