//! Tunes a loop of your own. Open the result with `upsweep primes.sweep`.

use upsweep::{Schedule, Tuner, op::Sum};

fn main() -> upsweep::Result<()> {
    let is_prime = |n: usize| n > 1 && (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    let tuner = Tuner::new("Counting primes")
        .schedules([Schedule::Static, Schedule::Stealing, Schedule::SharedQueue])
        .chunks([4, 64, 1024, 16_384]);
    let sweep = tuner.run(|trial| {
        trial.range(0..200_000).reduce(&Sum::<u64>::new(), |n, count| *count += u64::from(is_prime(n)))
    })?;
    print!("{sweep}");
    sweep.save("primes.sweep")
}
