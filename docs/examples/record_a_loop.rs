//! Records a loop of your own. Open the result with `upsweep primes.upsweep`.

use upsweep::{Pool, Recorder, Schedule, op::Sum};

fn main() -> upsweep::Result<()> {
    let is_prime = |n: usize| n > 1 && (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    let pool = Pool::new(4)?;
    let mut recorder = Recorder::new("Counting primes");
    let launch = pool.range(0..1_000_000).schedule(Schedule::Stealing).chunk(16_384);
    let primes = launch
        .record(&mut recorder)
        .reduce(&Sum::<u64>::new(), |n, count| *count += u64::from(is_prime(n)))?;
    println!("{primes} primes");
    recorder.save("primes.upsweep")
}
