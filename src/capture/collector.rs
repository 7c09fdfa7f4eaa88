//! Empties the rings, and brings together the parts that the threads of each team ran.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use nix::errno::Errno;
use nix::unistd::Pid;

use super::assembly::{Assembly, Trials};
use super::launch::{Launch, Phase, Watch};
use super::output::Outputs;
use super::ring::Reader;
use super::sites::Sites;
use super::wire::{Arena, RINGS};

/// A thread's parts wait for its teammates' until there are this many, in case one has no ring.
const MOST_WAITING: usize = 1 << 15;

pub struct Collector<'a> {
    arena: &'a Arena,
    watch: Watch,
    sites: Sites,
    readers: Vec<Reader>,
    /// One for each reader.
    assemblies: Vec<Assembly>,
    trials: Trials,
    pub outputs: Outputs,
}

fn is_alive(process: u64) -> bool {
    i32::try_from(process)
        .is_ok_and(|id| nix::sys::signal::kill(Pid::from_raw(id), None) != Err(Errno::ESRCH))
}

impl<'a> Collector<'a> {
    pub fn new(arena: &'a Arena, watch: Watch, outputs: Outputs) -> Self {
        let (sites, trials) = Default::default();
        Self { arena, watch, sites, readers: Vec::new(), assemblies: Vec::new(), trials, outputs }
    }

    /// Takes in all that has been written. `is_last` ends whatever is still open.
    pub fn collect(&mut self, is_last: bool) {
        let used = (self.arena.rings_used.load(Acquire) as usize).clamp(self.readers.len(), RINGS);
        self.readers.resize_with(used, Reader::default);
        self.assemblies.resize_with(used, Assembly::default);
        // What was so before the rings are read has all of its events in them.
        let joined: Vec<_> = self.readers.iter().map(|reader| reader.joined).collect();
        let (mut living, mut has_ended) = ((0, false), Vec::new());
        for (index, reader) in self.readers.iter_mut().enumerate() {
            let ring = &self.arena.rings[index];
            reader.process = ring.owner.load(Acquire);
            if reader.process != 0 && reader.process != living.0 {
                living = (reader.process, is_alive(reader.process));
            }
            has_ended.push((is_last || reader.process != 0 && !living.1, ring.retired.load(Acquire) != 0));
        }
        let now = self.watch.clock.now();
        for (index, reader) in self.readers.iter_mut().enumerate().filter(|(_, reader)| reader.process != 0) {
            reader.read(&self.arena.rings[index], &self.arena.words[index].0, &mut self.sites);
            if has_ended[index].0 {
                reader.interrupt(now, self.watch.is_profile);
            }
        }
        // A pool's thread can serve several leaders in turn, so one's progress can free another.
        let over = |lead: usize| if has_ended[lead].0 { Some(u64::MAX) } else { joined[lead] };
        while (0..used).filter(|lead| self.assemble(*lead, over(*lead))).count() > 0 {}
        for (index, (is_dead, is_retired)) in has_ended.into_iter().enumerate() {
            // Such parts are of a region whose first thread has no ring.
            while self.readers[index].parts.len() > 2 * MOST_WAITING {
                self.readers[index].drop_front();
            }
            if !is_last && (is_dead || is_retired && self.readers[index].parts.is_empty()) {
                self.free(index);
            }
        }
        self.outputs.flush(self.watch.clock.since_start(now), is_last);
    }

    /// Whether a process that was being recorded is still running.
    pub fn has_survivor(&self) -> bool {
        self.readers.iter().any(|reader| reader.process != 0 && is_alive(reader.process))
    }

    fn free(&mut self, index: usize) {
        let ring = &self.arena.rings[index];
        self.readers[index] = Reader::default();
        ring.retired.store(0, Relaxed);
        ring.owner.store(0, Release);
    }

    /// Makes launches of the regions that one thread leads. No more will come of those up to `over`.
    /// Returns whether it made any progress.
    fn assemble(&mut self, lead: usize, over: Option<u64>) -> bool {
        let Self { readers, assemblies, watch, trials, outputs, sites, .. } = self;
        let (process, rank) = (readers[lead].process, readers[lead].rank);
        let mut emit = |launch: &mut Launch| outputs.add(rank, launch, sites, watch);
        let (mut members, mut teammates, waiting) = (Vec::new(), Vec::new(), readers[lead].parts.len());
        while let Some(first) = readers[lead].parts.front().copied().filter(|part| part.thread == 0) {
            if teammates.is_empty() {
                teammates.extend((0..readers.len()).filter(|other| readers[*other].process == process));
            }
            members.clear();
            members.resize((first.threads as usize).clamp(1, RINGS), None);
            for &other in &teammates {
                let reader = &mut readers[other];
                // A thread that cancelled, or came too late, has left parts that nothing will match.
                let is_stale = |region: u64, position| {
                    region >> 44 == first.region >> 44 && (region, position) < (first.region, first.position)
                };
                while reader
                    .parts
                    .front()
                    .is_some_and(|part| other != lead && is_stale(part.region, part.position))
                {
                    reader.drop_front();
                }
                let part = reader
                    .parts
                    .front()
                    .filter(|part| (part.region, part.position) == (first.region, first.position));
                if let Some(member) = part
                    .filter(|part| part.is_loop == first.is_loop)
                    .and_then(|part| members.get_mut(part.thread as usize))
                {
                    *member = Some(other);
                }
            }
            members[0] = Some(lead);
            // A teammate may still be behind another leader's region, which is joined up in its turn.
            let is_behind = || {
                teammates.iter().any(|it| {
                    readers[*it].parts.front().is_some_and(|part| part.region != first.region)
                        && readers[*it].parts.iter().any(|part| part.region == first.region)
                })
            };
            let is_over = || over.is_some_and(|over| first.region <= over) && !is_behind();
            if members.contains(&None) && readers[lead].parts.len() < MOST_WAITING && !is_over() {
                break;
            }
            assemblies[lead].take(
                Phase { readers, members: &members, lead: &first },
                watch,
                trials,
                &mut emit,
            );
            members.iter().flatten().for_each(|member| readers[*member].drop_front());
        }
        if over == Some(u64::MAX) && readers[lead].parts.is_empty() {
            assemblies[lead].release(&mut emit);
        }
        readers[lead].parts.len() < waiting
    }
}
