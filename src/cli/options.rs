//! The options that override a preset: a flag for each row of the table of settings.

use std::ffi::OsStr;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValue, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use crate::Result;
use crate::data::{Decimal, Generator, Source};
use crate::error::refuse;
use crate::named::{self, Entry, Named};
use crate::op::{Op, own};
use crate::pattern::fill_in;
use crate::spec::{Choice, Kind, RunSpec, Setting};

pub const ONLY_GENERATED: &str = "-n and --seed are for generated data; add --generate";

/// Lists `entries` in the help and in completions, and leaves refusing to `parse`, which has hints.
#[derive(Clone)]
struct OneOf<P> {
    entries: Vec<Entry>,
    parse: P,
}

impl<P: TypedValueParser> TypedValueParser for OneOf<P> {
    type Value = P::Value;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, text: &OsStr) -> Result<P::Value, clap::Error> {
        self.parse.parse_ref(command, arg, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.entries.iter().map(|entry| PossibleValue::new(entry.name).help(entry.help))))
    }
}

pub fn choice<E: Named>() -> impl TypedValueParser<Value = E> {
    OneOf { entries: E::entries(), parse: |name: &str| named::parse::<E>(name) }
}

/// A switch that is on at first is turned off by `--no-…`.
fn switch(setting: Setting, arg: Arg) -> Arg {
    let arg = arg.action(ArgAction::SetTrue);
    if setting.automatic() == Choice::Switch(false) {
        return arg;
    }
    arg.long(format!("no-{setting}"))
        .help(format!("Do not {}", setting.help().trim_end_matches('.').to_lowercase()))
}

fn flag(setting: Setting) -> Option<Arg> {
    let (row, default, help) = (setting.row(), setting.automatic(), setting.help().trim_end_matches('.'));
    let arg =
        Arg::new(setting.key()).long(setting.to_string()).help_heading(row.heading).help(match default {
            Choice::Auto | Choice::Switch(_) => help.to_owned(),
            _ => format!("{help} [default: {default}]"),
        });
    let parse = move |text: &str| setting.parse(text);
    let counts: Vec<_> = row.counts.iter().map(u64::to_string).collect();
    let arg = match setting.kind() {
        Kind::Count if !counts.is_empty() => arg.value_parser(parse).value_name(counts.join("|")),
        Kind::Count => {
            arg.value_parser(parse).value_name(if default == Choice::Auto { "N|auto" } else { "N" })
        }
        Kind::Integer => arg.value_parser(parse).value_name("N").allow_negative_numbers(true),
        Kind::Shape => arg.value_parser(parse).value_name("AxB"),
        Kind::Bounds => arg.value_parser(parse).value_name("AxB").allow_hyphen_values(true),
        Kind::Name { entries, .. } => {
            arg.value_parser(OneOf { entries: entries(), parse }).value_name("NAME")
        }
        Kind::Switch => switch(setting, arg),
        Kind::Text => arg.value_parser(parse).value_name("NAME"),
        Kind::Path => arg.value_parser(PathBufValueParser::new().map(Choice::Path)).value_name("FILE"),
        Kind::Compound => return None,
    };
    Some(match setting {
        Setting::Length => arg.short('n'),
        Setting::Kernel => {
            let read = PathBufValueParser::new().try_map(|path| own::read(&path).map(Choice::Text));
            let names = Vec::from_iter(own::EXAMPLES.iter().map(|example| example.name)).join(", ");
            let arg = arg.help(format!("{help}: a file, or one of the examples {names}"));
            arg.value_parser(read).value_name("FILE.wgsl").conflicts_with(Setting::Op.key())
        }
        Setting::Initial => arg.value_name("VALUE").allow_hyphen_values(true),
        Setting::Keep => arg.value_name("TEST"),
        Setting::Costs => arg.conflicts_with(Setting::Workload.key()),
        _ => arg,
    })
}

pub struct Options {
    given: Vec<(Setting, Choice)>,
    data: DataOptions,
}

impl Args for Options {
    fn augment_args(command: Command) -> Command {
        Setting::ALL.iter().fold(command, |command, &setting| match setting {
            Setting::Data => DataOptions::augment_args(command),
            _ => command.args(flag(setting)),
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Options {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |setting: Setting| match setting.kind() {
            Kind::Compound => None,
            Kind::Switch => matches
                .get_flag(setting.key())
                .then(|| Choice::Switch(setting.automatic() == Choice::Switch(false))),
            _ => matches.get_one(setting.key()).cloned(),
        };
        let given = Setting::ALL.iter().filter_map(|&setting| Some((setting, given(setting)?))).collect();
        Ok(Self { given, data: DataOptions::from_arg_matches(matches)? })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|options| *self = options)
    }
}

impl Options {
    /// The settings that these options name.
    pub fn given(&self) -> Vec<Setting> {
        let DataOptions { values, input, matrix, .. } = &self.data;
        let data = (values.is_some() || input.is_some() || matrix.is_some()).then_some(Setting::Data);
        self.given.iter().map(|(setting, _)| *setting).chain(data).collect()
    }

    /// The settings to start from when there is no preset.
    pub fn fitting_spec(&self) -> RunSpec {
        let mut spec = RunSpec::default();
        self.given.iter().for_each(|(setting, choice)| setting.set(&mut spec, choice));
        fill_in(&RunSpec::default(), spec, &self.given())
    }

    pub fn apply(&self, spec: &mut RunSpec) -> Result<()> {
        self.data.apply(&mut spec.data)?;
        for (setting, choice) in &self.given {
            match setting {
                Setting::Length if !spec.uses(Setting::Length) => refuse!("{ONLY_GENERATED}"),
                Setting::Op => spec.kernel = None,
                Setting::Kernel => spec.op = Op::default(),
                Setting::Workload => (spec.costs, spec.cost_column, spec.cost_unit) = (None, None, None),
                Setting::CostColumn | Setting::CostUnit if spec.costs.is_none() => {
                    refuse!("--{setting} describes a file of costs; give one with --costs")
                }
                _ => {}
            }
            setting.set(spec, choice);
        }
        Ok(())
    }
}

// The flags that together make up the setting `data`.
#[derive(Args)]
struct DataOptions {
    /// Numbers typed out, such as "3,1,7"
    #[arg(long, allow_hyphen_values = true, conflicts_with_all = ["input", "matrix", "column", "generate", "length", "seed"], help_heading = "Data")]
    values: Option<String>,
    /// A CSV or .npy file, which may be gzipped or a pipe; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["generate", "length", "seed"], help_heading = "Data")]
    input: Option<PathBuf>,
    /// The CSV column, by name or by number from 1
    #[arg(long, value_name = "NAME", help_heading = "Data")]
    column: Option<String>,
    /// The table's decimal mark, where its numbers leave that in doubt
    #[arg(long, value_parser = choice::<Decimal>(), value_name = "MARK", help_heading = "Data")]
    decimal: Option<Decimal>,
    /// A Matrix Market file: an item is a row's sum, and costs the row's length
    #[arg(long, value_name = "FILE.mtx", conflicts_with_all = ["input", "column", "generate", "length", "seed"], help_heading = "Data")]
    matrix: Option<PathBuf>,
    /// Make the data up [default: random]
    #[arg(long, value_parser = choice::<Generator>(), value_name = "RULE", help_heading = "Data")]
    generate: Option<Generator>,
    /// The seed of random data [default: 1]
    #[arg(long, help_heading = "Data")]
    seed: Option<u64>,
}

impl DataOptions {
    fn apply(&self, data: &mut Source) -> Result<()> {
        if let Some(values) = &self.values {
            *data = Source::Values(values.clone());
        } else if let Some(path) = &self.input {
            *data = Source::named(path);
        } else if let Some(path) = &self.matrix {
            *data = Source::matrix(path);
        } else if self.generate.is_some() && !matches!(data, Source::Generate { .. }) {
            *data = Source::default();
        }
        match data {
            Source::File { column, decimal, .. } => {
                (*column, *decimal) = (self.column.clone().or(column.take()), self.decimal.or(*decimal))
            }
            _ if self.column.is_some() || self.decimal.is_some() => {
                refuse!(
                    "--column and --decimal need a CSV file; give one with --input, or use --cost-column for costs"
                )
            }
            _ => {}
        }
        match data {
            Source::Generate { kind, seed, .. } => {
                (*kind, *seed) = (self.generate.unwrap_or(*kind), self.seed.unwrap_or(*seed));
            }
            _ if self.seed.is_some() => refuse!("{ONLY_GENERATED}"),
            _ => {}
        }
        Ok(())
    }
}
