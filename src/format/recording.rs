//! An open recording, whose launches are read when they are asked for.

use std::fmt;
use std::io::{Read, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::block::{self, Block};
use super::index::{Entry, Index, LaunchSummary};
use super::shell::{Input, RECORDING, decode};
use super::stored::{Heading, Pack};
use super::version1;
use crate::error::refuse;
use crate::run::Report;
use crate::text::{counted, grouped};
use crate::{Result, host};

/// The launches of a program, in the order that they ran. There is at least one.
///
/// Opening one reads only its list of launches. It keeps the file open, and reads a launch each time
/// that one is asked for. Clones share the list and the file.
///
/// ```
/// use upsweep::{Pool, Recorder, Recording};
///
/// let (pool, mut recorder) = (Pool::new(2)?, Recorder::all("Two loops"));
/// pool.range(0..100).record(recorder.named("first")).for_each(|_| ())?;
/// pool.range(0..500).record(recorder.named("second")).for_each(|_| ())?;
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("two.upsweep");
/// recorder.save(&path)?;
///
/// let recording = Recording::open(&path)?;
/// assert_eq!((recording.len(), recording.name(1)), (2, Some("second")));
/// assert_eq!(recording.launch(1)?.plan().length(), 500);
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Clone)]
pub struct Recording {
    index: Arc<Index>,
    launches: Arc<Mutex<Launches>>,
}

enum Launches {
    /// A run that was never in a file.
    Held(Box<Report>),
    Version1 {
        input: Input,
        /// Opening had to read the launch, so the first to ask gets that copy.
        unclaimed: Option<Box<Report>>,
    },
    Version2(Input),
}

#[expect(clippy::len_without_is_empty, reason = "a recording is never empty")]
impl Recording {
    /// Opens a `.upsweep` file of any version. One that is cut short or damaged opens with the
    /// launches that are left, if there are any.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::of_input(Input::open(path.as_ref())?)
    }

    /// As [`open`](Self::open), from memory or anything else that can seek. Errors call it `name`.
    pub(crate) fn read(name: &Path, bytes: impl Read + Seek + Send + 'static) -> Result<Self> {
        Self::of_input(Input::new(name, bytes)?)
    }

    fn of_input(mut input: Input) -> Result<Self> {
        if RECORDING.version_of(&mut input)? == 1 {
            let report = version1::read_report(&mut input)?;
            let index = Index::of_one(&report.title, Heading::of_report(&report));
            return Ok(Self::new(index, Launches::Version1 { input, unclaimed: Some(report.into()) }));
        }
        let index = Index::read(&mut input)?;
        if index.entries.is_empty() {
            return Err(input.error(format!("{}, and has no whole launch", RECORDING.damaged())));
        }
        Ok(Self::new(index, Launches::Version2(input)))
    }

    fn new(index: Index, launches: Launches) -> Self {
        Self { index: Arc::new(index), launches: Arc::new(Mutex::new(launches)) }
    }

    fn launches(&self) -> MutexGuard<'_, Launches> {
        self.launches.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What the program called it.
    pub fn title(&self) -> &str {
        &self.index.outline.title
    }

    /// The number of launches.
    pub fn len(&self) -> usize {
        self.index.entries.len()
    }

    /// Whether the file stops before its end, so that later launches may be missing.
    pub fn is_cut_short(&self) -> bool {
        self.index.is_cut_short
    }

    /// Whether opening had to step over damage, so that launches may be missing. Damage within a
    /// launch may show only when [`launch`](Self::launch) reads it.
    pub fn is_damaged(&self) -> bool {
        self.index.is_damaged
    }

    /// What to tell the user of a recording that is cut short or damaged.
    pub(crate) fn warning(&self) -> Option<String> {
        let launches = self.launch_count();
        let fate = match (self.is_cut_short(), self.is_damaged()) {
            (false, false) => return None,
            (true, false) => return Some(format!("The recording was cut short after {launches}.")),
            (false, true) => "is damaged",
            (true, true) => "was cut short, and is damaged",
        };
        Some(format!("The recording {fate}. It still lists {launches}, and others may be missing."))
    }

    /// `1 launch`, `1,200 launches`.
    pub(crate) fn launch_count(&self) -> String {
        counted(self.len() as u64, "launch")
    }

    /// The name of a launch, counting from 0.
    pub fn name(&self, index: usize) -> Option<&str> {
        (index < self.len()).then(|| self.summary(index).name)
    }

    /// Takes constant time and reads no file. `index` must be below [`len`](Self::len).
    pub(crate) fn summary(&self, index: usize) -> LaunchSummary<'_> {
        self.index.summary(&self.index.entries[index])
    }

    /// Reads a launch, counting from 0. One that is damaged is an error, which spoils no other.
    pub fn launch(&self, index: usize) -> Result<Report> {
        let Some(entry) = self.index.entries.get(index) else {
            refuse!("there is no launch at index {index}: the recording has {}", self.launch_count());
        };
        match &mut *self.launches() {
            Launches::Held(report) => Ok(Report::clone(report)),
            Launches::Version1 { input, unclaimed } => {
                unclaimed.take().map_or_else(|| version1::read_report(input), |report| Ok(*report))
            }
            Launches::Version2(input) => self.read_launch(input, entry)?.map_err(|reason| {
                let (number, count) = (grouped(index as u64 + 1), grouped(self.len() as u64));
                input.error(format!("launch {number} of {count} is damaged: {reason}"))
            }),
        }
    }

    /// Saves every launch. The name must end in `.upsweep`. A failure leaves any old file whole.
    ///
    /// A recording that came from a file is copied byte for byte, so nothing is lost that this version
    /// cannot read, and `path` may be that same file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Report::check_extension(path.as_ref())?;
        match &mut *self.launches() {
            Launches::Held(report) => report.save(path),
            Launches::Version1 { input, .. } | Launches::Version2(input) => {
                host::save(path.as_ref(), |out| input.copy_to(out))
            }
        }
    }

    /// The memory that its list takes.
    #[cfg(feature = "cli")]
    pub(crate) fn bytes(&self) -> usize {
        let Index { entries, outline, .. } = &*self.index;
        let text =
            |site: &super::Site| site.name.len() + site.place.as_ref().map_or(0, |place| place.file.len());
        let texts: usize = outline.loops.iter().map(|each| text(&each.site)).sum();
        size_of_val(&entries[..]) + size_of_val(&outline.loops[..]) + texts
    }

    /// The program and its loops.
    #[cfg(feature = "cli")]
    pub(crate) fn outline(&self) -> &super::Outline {
        &self.index.outline
    }

    /// Whether it is more than one saved run.
    #[cfg(feature = "cli")]
    pub(crate) fn has_loops(&self) -> bool {
        self.len() > 1 || self.summary(0).place.is_some() || self.outline().command.is_some()
    }

    /// Whether one is a clone of the other.
    #[cfg(feature = "gui")]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.index, &other.index)
    }

    /// The inner error says how the launch is damaged.
    fn read_launch(&self, input: &mut Input, entry: &Entry) -> Result<Result<Report, String>> {
        let holds_launches = |block: &Block| [block::LAUNCH, block::PACK].contains(&block.header.kind);
        let Some(block) = Block::at(input, entry.offset)?.filter(holds_launches) else {
            return Ok(Err("its block is missing".to_owned()));
        };
        host::reserve("the launch", block.header.body.length.saturating_mul(2))?;
        let report = if block.header.kind == block::PACK {
            let (outline, site) = (&self.index.outline, self.index.summary(entry).site);
            block.read(input, decode::<Pack>)?.map(|pack| pack?.report(entry.row, outline, site))
        } else {
            let stored = block.read(input, |body| decode::<Heading>(body).and_then(|_| decode(body)))?;
            stored.map(|stored| stored.and_then(Report::from_stored))
        };
        Ok(report.unwrap_or_else(|| Err("it fails its checksum".to_owned())))
    }
}

/// A recording of that one launch.
impl From<Report> for Recording {
    fn from(report: Report) -> Self {
        Self::new(Index::of_one(&report.title, Heading::of_report(&report)), Launches::Held(report.into()))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Recording")
            .field("title", &self.title())
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
