//! Finds large primes: a sieve, then a cheap test, then a sure one for the few that remain.

use crypto_bigint::{BoxedUint, CheckedAdd, Limb, NonZero, Resize};
use crypto_primes::{Flavor, is_prime};

use super::fermat;
use crate::{Host, der};

/// A prime of `bits` bits, the top two of them set, that is one more than a multiple of `step`.
pub fn generate(bits: u32, step: &BoxedUint, host: &mut dyn Host) -> BoxedUint {
    // Testing costs the cube of the size, so larger primes are worth more sieving.
    let divisors = odd_primes_below(bits * bits / 8);
    loop {
        if let Some(prime) = search(bits, step.resize(bits), &divisors, host) {
            return prime;
        }
    }
}

fn search(bits: u32, step: BoxedUint, divisors: &[u32], host: &mut dyn Host) -> Option<BoxedUint> {
    let mut bytes = vec![0; bits as usize / 8];
    host.fill_random(&mut bytes);
    bytes[0] |= 0xC0;
    let drawn = BoxedUint::from_be_slice(&bytes, bits).ok()?;
    let excess = drawn.rem(&NonZero::new(step.clone()).into_option()?);
    let mut candidate = drawn.wrapping_sub(&excess).wrapping_add(BoxedUint::one());
    let (mut rests, strides) = (remainders(&candidate, divisors)?, remainders(&step, divisors)?);
    loop {
        candidate = candidate.checked_add(&step).into_option()?;
        for ((rest, stride), divisor) in rests.iter_mut().zip(&strides).zip(divisors) {
            *rest += stride;
            *rest -= if *rest >= *divisor { *divisor } else { 0 };
        }
        if !rests.contains(&0) && fermat::passes(&candidate) && is_prime(Flavor::Any, &candidate) {
            return Some(candidate);
        }
    }
}

fn remainders(number: &BoxedUint, divisors: &[u32]) -> Option<Vec<u32>> {
    let number = number.resize(number.bit_width());
    let remainder = |divisor: &u32| {
        Some(number.rem_limb(NonZero::new(Limb::from(*divisor)).into_option()?).0 as u32)
    };
    divisors.iter().map(remainder).collect()
}

fn odd_primes_below(limit: u32) -> Vec<u32> {
    let mut composite = vec![false; limit as usize];
    let mut primes = Vec::new();
    for number in (3..composite.len()).step_by(2) {
        if !composite[number] {
            primes.push(number as u32);
            composite[number..].iter_mut().step_by(2 * number).for_each(|flag| *flag = true);
        }
    }
    primes
}

/// A DER sequence of numbers.
pub fn sequence<'a>(numbers: impl IntoIterator<Item = &'a BoxedUint>) -> Vec<u8> {
    let integers = numbers.into_iter().flat_map(|number| der::integer(&number.to_be_bytes()));
    der::element(der::SEQUENCE, &integers.collect::<Vec<u8>>())
}
