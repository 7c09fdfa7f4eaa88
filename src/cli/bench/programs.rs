//! What recording costs a program, and how good a pasted clause is once it is compiled in.

use std::ffi::OsString;
use std::fs::File;

use super::peer::{Peer, figure};
use super::{Bench, Table, Target};
use crate::capture::{Capture, Invocation, Streams};
use crate::cli::stop::catch_interrupts;
use crate::format::stored::{Clause, Kind};
use crate::program::Tuning;
use crate::{Error, Result};

/// Each loop's name, its number in `programs.c`, and its launches.
const TUNED: [(&str, u64, u64); 3] = [("triangle", 4, 20), ("sparse", 5, 50), ("tiny", 6, 30)];
/// How many of the exhaustive search's fastest are timed again beside the pasted clause.
const FINALISTS: usize = 3;

fn compile(compiler: &str, clause: Option<Clause>) -> Result<Peer> {
    let schedule = clause.map_or("-DAS_WRITTEN".to_owned(), |clause| format!("-DSCHEDULE={clause}"));
    // Aligned loops keep their speed when the code around them moves.
    let flags = ["-O2", "-g", "-fopenmp", "-falign-loops=64", &schedule];
    Peer::compile(compiler, &flags, "programs.c", include_str!("../../../tests/peers/programs.c"))
}

fn invocation(peer: &Peer, arguments: [u64; 2]) -> Invocation {
    let words =
        [peer.path().into()].into_iter().chain(arguments.map(|number| OsString::from(number.to_string())));
    Invocation { words: words.collect(), folder: None }
}

fn alone(peer: &Peer, arguments: [u64; 2]) -> Result<f64> {
    catch_interrupts().check()?;
    figure(&peer.run(&arguments)?)
}

/// By the program's own clock.
fn recorded(peer: &Peer, arguments: [u64; 2]) -> Result<f64> {
    let path = peer.path().with_extension("out");
    let create = || File::create(&path).map_err(|error| Error::unwritten(&path, &error));
    let streams = Streams::Apart { input: None, output: create()?, errors: create()? };
    let file = Some(peer.path().with_extension("upsweep"));
    Capture { invocation: invocation(peer, arguments), streams, file, ..Capture::default() }
        .run(catch_interrupts())?;
    figure(&std::fs::read_to_string(&path).map_err(|error| Error::file(&path, error))?)
}

impl Bench {
    pub(super) fn time_programs(&self, table: &mut Table) -> Result<()> {
        for compiler in ["gcc", "clang"] {
            match compile(compiler, None) {
                Ok(peer) => {
                    self.time_recording(compiler, &peer, table)?;
                    self.time_pasting(compiler, &peer, table)?;
                }
                Err(error) => table.notes.push(format!("No program was timed under {compiler}: {error}.")),
            }
        }
        Ok(())
    }

    fn time_recording(&self, compiler: &str, peer: &Peer, table: &mut Table) -> Result<()> {
        let both =
            |arguments| self.interleave([&mut || recorded(peer, arguments), &mut || alone(peer, arguments)]);
        let [ours, theirs] = both([1, alone(peer, [0, 0])? as u64 >> self.shrink])?;
        table.add(
            format!("{compiler}: chunks of 10 µs, recorded"),
            ours,
            ("the program alone", theirs),
            Target::Time(1.02),
        );
        // The first has few enough chunks for each to be timed.
        for (work, number, count, peer_name, allowance) in [
            ("each of 2^16 empty chunks", 2, 1 << 16, "alone, plus 60 ns", 60.0),
            ("each of 2^22 empty chunks", 2, 1 << 22, "alone, plus 60 ns", 60.0),
            ("each of 2^17 empty regions", 3, 1 << 17, "alone, plus 1 µs", 1000.0),
        ] {
            let count: u64 = count >> self.shrink;
            let [ours, theirs] = both([number, count])?.map(|time| time / count as f64);
            // A thread pays for its own chunks, side by side with the others.
            let threads = if number == 2 { crate::host::cores() as f64 } else { 1.0 };
            table.add(
                format!("{compiler}: {work}"),
                ours * threads,
                (peer_name, theirs * threads + allowance),
                Target::Time(1.0),
            );
        }
        Ok(())
    }

    fn time_pasting(&self, compiler: &str, written: &Peer, table: &mut Table) -> Result<()> {
        let chunks = (0..=15).step_by(1 + self.shrink as usize).map(|power| Some(1 << power));
        let clauses = chunks
            .flat_map(|chunk| [Kind::Static, Kind::Dynamic, Kind::Guided].map(|kind| Clause { kind, chunk }));
        let builds = clauses
            .chain([Clause::STATIC])
            .map(|clause| compile(compiler, Some(clause)))
            .collect::<Result<Vec<_>>>()?;
        for (name, number, launches) in TUNED {
            let arguments = [number, (launches >> self.shrink).max(1)];
            let tuning = Tuning {
                invocation: invocation(written, arguments),
                only: Some(name.to_owned()),
                ..Tuning::default()
            };
            let tuned = tuning.run(catch_interrupts(), drop)?;
            let Some(found) = tuned.loops.first() else { continue };
            let pasted = compile(compiler, found.winner())?;
            // At once, since what a shared counter costs changes when a virtual machine's cores move.
            let [before, after] =
                self.interleave([&mut || alone(written, arguments), &mut || alone(&pasted, arguments)])?;
            let work = format!("{compiler}: {name}, time by claimed gain");
            table.add(work, before / found.gain(), ("once compiled in", after), Target::Within(0.1));
            let mut times = Vec::new();
            for build in &builds {
                times.push((alone(build, arguments)?.min(alone(build, arguments)?), build));
            }
            times.sort_by(|a, b| a.0.total_cmp(&b.0));
            let peers: [_; 1 + FINALISTS] =
                std::array::from_fn(|at| if at == 0 { &pasted } else { times[at - 1].1 });
            let mut contenders = peers.map(|peer| move || alone(peer, arguments));
            let [after, finalists @ ..] = self.interleave(contenders.each_mut().map(|it| it as _))?;
            let (best, clause) =
                (finalists.into_iter().fold(f64::INFINITY, f64::min), found.cells[found.best].name());
            table.add(
                format!("{compiler}: {name}, pasted {clause}"),
                after,
                ("exhaustive search", best),
                Target::Time(1.05),
            );
        }
        Ok(())
    }
}
