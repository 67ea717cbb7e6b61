//! `halmark db update`: isolated times from an Ascend profile, given or made now.

use super::location::LocationFlags;
use super::{MergeFlags, merge, print_report};
use crate::interrupt::Interrupt;
use crate::terminal::print;
use anyhow::Result;
use clap::Args;
use halmark_ascend::{Notice, Outcome, Ranks, ReplayOptions, Run};
use halmark_db::{Database, Profile, ProfileOptions, Report, Source, UpdateOptions};
use std::path::PathBuf;

#[derive(Debug, Args)]
pub(super) struct UpdateFlags {
    /// Read this profile and run nothing: a PROF_ folder, its parent or one CSV file
    #[arg(long, value_name = "PATH", num_args = 1..)]
    prof_path: Vec<PathBuf>,
    #[command(flatten)]
    merge: MergeFlags,
    /// Remove the rows that have no usable time after the update
    #[arg(long)]
    prune_empty_duration_rows: bool,
    #[command(flatten)]
    location: LocationFlags,
    #[command(flatten)]
    replay: ReplayFlags,
    #[command(flatten)]
    ranks: RankFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Running msprof")]
struct ReplayFlags {
    /// The replayer, run_all_op.py, to run under msprof
    #[arg(long, value_name = "FILE")]
    replay_script: Option<PathBuf>,
    /// Replays of each row; 0 leaves it to the replayer
    #[arg(long, value_name = "N", default_value_t = ReplayOptions::default().repeat_count)]
    repeat_count: u32,
    /// Stop at the first operator that fails, and retry none
    #[arg(long)]
    fail_fast: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "DispatchFFNCombine")]
struct RankFlags {
    /// The expert-parallel size, which is also the rows' EP Size; 0 for none
    #[arg(long, alias = "ep_size", value_name = "N", default_value_t = Ranks::default().ep_size)]
    dispatch_ffn_combine_ep_size: u32,
    /// The processes on this node, if not the EP size
    #[arg(long, value_name = "N")]
    dispatch_ffn_combine_nproc_per_node: Option<u32>,
    /// The number of nodes
    #[arg(long, value_name = "N", default_value_t = Ranks::default().nodes)]
    dispatch_ffn_combine_nnodes: u32,
    /// This node's place among the nodes, from 0
    #[arg(long, value_name = "N", default_value_t = Ranks::default().node_rank)]
    dispatch_ffn_combine_node_rank: u32,
    /// The address at which the processes meet
    #[arg(long, value_name = "HOST", default_value_t = Ranks::default().master_address)]
    dispatch_ffn_combine_master_addr: String,
    /// The port at which the processes meet
    #[arg(long, value_name = "PORT")]
    dispatch_ffn_combine_master_port: Option<u16>,
}

pub(super) fn run(flags: &UpdateFlags) -> Result<()> {
    let database = flags.merge.database(&flags.location.folder()?);
    let mut options = flags
        .merge
        .options(Source::Replayed(flags.location.origin()));
    options.prune = flags.prune_empty_duration_rows;
    database.check_source(&options.source)?;
    if flags.prof_path.is_empty() {
        return replay_and_update(flags, &database, options);
    }
    options.status = match flags.replay.replay_script.as_deref() {
        Some(script) if options.dry_run => halmark_ascend::peek_status(script),
        Some(script) => halmark_ascend::take_status(script),
        None => None,
    };
    let profile = Profile::read_isolated(&flags.prof_path, &flags.profile_options())?;
    print_report(&merge(&database, &profile, options)?)
}

fn replay_and_update(
    flags: &UpdateFlags,
    database: &Database,
    options: UpdateOptions,
) -> Result<()> {
    let interrupt = Interrupt::default();
    interrupt.catch()?;
    // A closed stdout must not cost a run's times, so it is reported last.
    let mut printed = Ok(());
    let mut notify = |notice: Notice| {
        if printed.is_ok() {
            printed = print(&(halmark_text::inert_lines(&notice.to_string(), "\n") + "\n"));
        }
    };
    let replay = flags.replay_options(&options);
    let outcome = halmark_ascend::replay(database, &replay, interrupt.flag(), &mut notify)?;
    let Outcome::Ran(run) = outcome else {
        return printed;
    };
    match update_from(&run, flags, database, options, &interrupt) {
        Ok((report, is_spent)) => {
            let reported = print_report(&report);
            if is_spent {
                run.clean(&mut notify);
            } else {
                run.preserve(&mut notify);
            }
            reported.and(printed)
        }
        Err(error) => {
            run.preserve(&mut notify);
            Err(error)
        }
    }
}

/// Also says whether the profile was read whole, and so is no longer needed.
fn update_from(
    run: &Run,
    flags: &UpdateFlags,
    database: &Database,
    mut options: UpdateOptions,
    interrupt: &Interrupt,
) -> Result<(Report, bool)> {
    options.operators = run.operators().to_vec();
    options.status = run.status().cloned();
    if run.profiles().is_empty() {
        return Ok((database.update(&[], &options)?, true));
    }
    let mut reading = flags.profile_options();
    reading.salvage = true;
    let profile = Profile::read_isolated(run.profiles(), &reading)?;
    interrupt.check()?;
    if options.prune && !profile.is_complete() {
        options.prune = false;
        let notice = "nothing is pruned, because the profile is incomplete";
        options.warnings.push(notice.into());
    }
    Ok((merge(database, &profile, options)?, profile.is_complete()))
}

impl UpdateFlags {
    fn profile_options(&self) -> ProfileOptions {
        let mut reading = ProfileOptions::default();
        reading.ep_size = Some(self.ranks.dispatch_ffn_combine_ep_size);
        reading
    }

    fn replay_options(&self, update: &UpdateOptions) -> ReplayOptions {
        let mut options = ReplayOptions::default();
        options.script.clone_from(&self.replay.replay_script);
        options.python = self.location.python();
        options.operators.clone_from(&update.operators);
        options.mode = update.mode;
        options.dry_run = update.dry_run;
        options.repeat_count = self.replay.repeat_count;
        options.fail_fast = self.replay.fail_fast;
        let (ranks, flags) = (&mut options.ranks, &self.ranks);
        ranks.ep_size = flags.dispatch_ffn_combine_ep_size;
        ranks.per_node = flags.dispatch_ffn_combine_nproc_per_node;
        ranks.nodes = flags.dispatch_ffn_combine_nnodes;
        ranks.node_rank = flags.dispatch_ffn_combine_node_rank;
        ranks.master_address = flags.dispatch_ffn_combine_master_addr.clone();
        ranks.master_port = flags.dispatch_ffn_combine_master_port;
        options
    }
}
