//! The one loop that takes every [`Turn`]: mutate, run, keep.

use std::ops::ControlFlow::{self, Break, Continue};

use irmut_ir::{Instruction, Module, Opcode};
use irmut_mutation::{Mutant, MutateError};
use irmut_process::limit_processor_time;

use super::runner::{Kinship, Run, RunEnd};
use super::turn::{Fold, Keeps, Length, Sequel, Strategies, Turn, Walk};
use super::{Parent, Worker, kinds};
use crate::board::{Field, Lineage, MAX_STEPS};
use crate::corpus::{Entry, Provenance};
use crate::tuning::{aim, fresh, sweep, trim, turn};

/// How a walk ended.
enum End {
    /// The budget is spent, and this is the last mutant that the walk kept.
    At(Mutant),
    Nowhere,
    /// An alarm, or a start that is of no use, ends the whole turn.
    Setback,
}

fn size(module: &Module) -> usize {
    module.instructions().count()
}

fn flag_count(module: &Module) -> u32 {
    module.instructions().map(|instruction| instruction.flags().bits().count_ones()).sum()
}

fn runs_by_flags(module: &Module) -> u32 {
    let runs = |instruction: Instruction<'_>| {
        sweep::RUNS_PER_FLAG * instruction.allowed_flags().bits().count_ones()
            + sweep::RUNS_PER_CALL * u32::from(instruction.opcode() == Opcode::Call)
    };
    sweep::LEAST_RUNS + module.instructions().map(runs).sum::<u32>()
}

impl Worker<'_> {
    pub(super) fn take(&mut self, mut turn: Turn) {
        let (pipeline, entry) = (turn.pipeline, turn.start.map(|start| start.entry));
        let mut parent = self.open(Lineage { pipeline, parent: entry, donor: None });
        let mut start =
            self.repeat(&mut parent, &[]).ok().filter(|start| self.is_fit(&parent, &start.module));
        let end = (!turn.time.is_zero()).then(|| self.runner.clock() + turn.time);
        while let Some(from) = start {
            let donor = self.rng.chance(turn.walk.edits.percent_crossovers).then(|| self.donor(pipeline));
            parent.lineage.donor = donor.flatten();
            self.seat.set_lineage(parent.lineage);
            let finds = self.finds;
            match (self.walk(&mut parent, from, &mut turn.walk), turn.after_each_walk) {
                (End::Setback, _) => return,
                (_, Some(Sequel::CountBarren)) => self.board.shares.count_walk(pipeline, self.finds == finds),
                (End::At(last), Some(Sequel::SweepRareRewrite)) if self.runner.was_rare_rewrite => {
                    let runs = Length::Runs(fresh::VARIANTS, fresh::VARIANTS);
                    self.walk(&mut parent, last, &mut kinds::on_fold(Fold::AnyRewrite, runs.into()));
                }
                (End::At(last), Some(Sequel::TryHazards)) => {
                    self.keep_pattern(&parent, &last, turn.walk.keeps.sought());
                    self.walk(&mut parent, last, &mut kinds::hazards());
                }
                _ => {}
            }
            if end.is_none_or(|end| self.runner.clock() >= end) {
                return;
            }
            start = self.repeat(&mut parent, &[]).ok();
        }
        self.note_setback(&parent);
    }

    fn walk(&mut self, parent: &mut Parent, mut current: Mutant, walk: &mut Walk) -> End {
        let Walk { edits, keeps, budget } = walk;
        let usual_stride = self.rng.between(edits.stride.0, edits.stride.1);
        // The budget limits either the steps, the runs or the misses.
        let (mut steps_left, mut runs_left, mut misses, mut most_misses) = (u32::MAX, u32::MAX, 0, u32::MAX);
        match budget.length {
            Length::Steps(least, most) => steps_left = self.rng.between(least, most),
            Length::Runs(least, most) => runs_left = self.rng.between(least, most),
            Length::RunsByFlags => runs_left = runs_by_flags(&current.module),
            Length::Misses(most) => most_misses = most,
        }
        let room = match keeps {
            Keeps::OnFold(_) if edits.strategies == Strategies::ForShape => {
                size(&current.module) + aim::GROWTH
            }
            Keeps::OnFold(_) => size(&current.module) + sweep::GROWTH,
            _ => current.module.instructions().take(turn::ROOM.into()).count().max(edits.room.into()),
        };
        let (end, mut runs_start) = (budget.time.map(|time| self.runner.clock() + time), edits.runs_start);
        let mut passed_over = 0;

        while steps_left > 0 && runs_left > 0 && misses < most_misses {
            let (is_start, earlier_steps) = (std::mem::take(&mut runs_start), current.steps.len());
            let stride = (usual_stride + u32::from(self.rng.chance(edits.percent_longer))).min(steps_left);
            // The trail on the board holds no longer a walk.
            if earlier_steps + stride as usize > MAX_STEPS
                || end.is_some_and(|end| self.runner.clock() >= end)
            {
                break;
            }
            (steps_left, runs_left) = (steps_left - stride, runs_left - 1);
            if budget.renews_limit {
                limit_processor_time(self.time_limit(parent.template.source()));
            }
            let (from, last_kept) = match keeps.goes_back() && !is_start {
                true => (current.copy().map_err(MutateError::from), Some(current)),
                false => (Ok(current), None),
            };
            let edited = from.and_then(|from| match is_start {
                true => Ok(from),
                false => self.edit(parent, from, edits.strategies, room, stride, passed_over),
            });
            let mutant = match (edited, last_kept.is_some()) {
                (Ok(mutant), _) => mutant,
                (Err(MutateError::NothingApplies), false)
                    if earlier_steps > 0 || parent.lineage.donor.is_some() =>
                {
                    return End::Nowhere;
                }
                (Err(_), _) => return last_kept.map_or_else(|| self.give_up(parent), End::At),
            };

            let is_kept = match self.try_out(parent, &mutant, last_kept.as_ref(), earlier_steps, keeps, room)
            {
                Continue(is_kept) => is_kept,
                Break(end) => return end,
            };
            passed_over = u16::saturating_add(passed_over, (!is_kept).into());
            (current, misses) = match last_kept {
                _ if is_kept => (mutant, 0),
                Some(last_kept) => (last_kept, misses + 1),
                None => return End::Nowhere,
            };
        }
        End::At(current)
    }

    /// Runs a mutant, reports what is new or wrong, and says whether the walk keeps it. The steps after
    /// `earlier_steps` are its own. Only a walk that goes back has `last_kept`, and not for the run of its start.
    fn try_out(
        &mut self,
        parent: &mut Parent,
        mutant: &Mutant,
        last_kept: Option<&Mutant>,
        earlier_steps: usize,
        keeps: &mut Keeps,
        room: usize,
    ) -> ControlFlow<End, bool> {
        let kinship = match keeps {
            Keeps::Nothing if parent.lineage.parent.is_some_and(|entry| entry < self.user_seeds) => {
                Kinship::Seed
            }
            Keeps::AllOnce if !self.already_run.insert((parent.lineage.pipeline, mutant.fingerprint())) => {
                return Continue(true);
            }
            Keeps::AllOnce | Keeps::Start => Kinship::Near,
            _ => Kinship::Far,
        };
        let pipeline = &mut self.pipelines[parent.lineage.pipeline];
        let mut run = match (self.runner.run(pipeline, &mutant.module, keeps.sought(), kinship), &*keeps) {
            (RunEnd::Ran(run), _) => run,
            (RunEnd::Unusable, keeps) if keeps.goes_back() => return Continue(false),
            (RunEnd::Unusable, _) => return Break(self.give_up(parent)),
            // The start has raised this alarm in its first run.
            (RunEnd::Alarm { .. }, Keeps::OnFold(_)) if last_kept.is_none() => return Continue(false),
            (RunEnd::Alarm { bucket }, keeps) => {
                self.raise_alarm(parent, mutant, bucket);
                // A find that is being trimmed must still get into the corpus.
                return if matches!(keeps, Keeps::SameBlocks(_)) {
                    Continue(false)
                } else {
                    Break(End::Setback)
                };
            }
        };
        if let (Some(aim), Some(entry), []) = (self.aim, parent.lineage.parent, &mutant.steps[..]) {
            aim.note_seed(entry, &run.on_aim);
        }
        let (is_kept, trims) = match keeps {
            Keeps::Nothing => return Break(self.take_first_run(parent, &run)),
            &mut Keeps::All { max_slowness, trims_finds } => {
                self.trials_earned += trim::TRIALS_PER_RUN;
                if self.is_guided() {
                    self.mutator.feedback(&mutant.steps[earlier_steps..], !run.new.is_empty());
                }
                let is_fresh = parent.lineage.parent.is_none()
                    && self.pipelines[parent.lineage.pipeline].size_policy.has_fresh_turns;
                if is_fresh && run.new.is_empty() && !run.is_unchanged && !run.is_inconclusive {
                    run.new = self.board.examples.improved_by(&run.again, size(&mutant.module));
                }
                // What is slow or cannot be judged seldom recovers, but one stride says little about a parent's speed.
                (!run.is_inconclusive && (earlier_steps == 0 || run.slowness <= max_slowness), trims_finds)
            }
            Keeps::AllOnce => (true, false),
            Keeps::Start => (false, false),
            Keeps::OnFold(fold) => {
                let is_close = last_kept.is_none_or(|last| self.is_close(last, mutant, &run, room));
                (is_close && self.fires(fold, &run), false)
            }
            // A find that is trimmed until it is undefined would hide every miscompile in its mutants.
            Keeps::SameBlocks(best) if run.missed == 0 && (best.is_inconclusive || !run.is_inconclusive) => {
                run.new.append(&mut best.new);
                *best = run;
                return Continue(true);
            }
            Keeps::SameBlocks(_) => (false, false),
        };
        if !run.new.is_empty() {
            self.keep_find(parent, mutant, run, trims.then_some(room as u16));
        }
        Continue(is_kept)
    }

    /// Leaves a trail on the board, from which the next worker can make the mutant again. `passed_over` counts
    /// the mutants that the walk has not kept. The choice that a kept one made is no longer there to make.
    fn edit(
        &mut self,
        parent: &mut Parent,
        from: Mutant,
        strategies: Strategies,
        room: usize,
        stride: u32,
        passed_over: u16,
    ) -> Result<Mutant, MutateError> {
        let (seed, pipeline) = (self.rng.bits(), parent.lineage.pipeline);
        let is_empty =
            parent.lineage.parent.is_none() && parent.lineage.donor.is_none() && from.steps.is_empty();
        let (emphasis, stride) = match (strategies, &self.opening_emphases[pipeline]) {
            (Strategies::ForFold, _) => (&self.fold_emphasis, stride),
            (Strategies::InPlace, _) => (&self.in_place_emphasis, stride),
            (_, Some(opening)) if is_empty => (opening, 1),
            _ => (&self.shape_emphases[pipeline], stride),
        };
        self.mutator.set_emphasis(emphasis);
        self.mutator.set_comfortable_size(room.try_into().unwrap_or(u16::MAX));
        self.seat.set_steps(&from.steps);
        self.seat.set(Field::Stride, 0);
        let mutant = match strategies {
            Strategies::Shrinking => {
                self.trials_earned -= 1.0;
                let donor = self.bitcode(parent.lineage.donor);
                self.mutator.trim(from, &mut parent.template, donor.as_deref(), seed)?
            }
            Strategies::InTurn(name) => {
                self.mutator.extend_in_turn(from, &mut parent.template, name, passed_over, seed)?
            }
            _ => self.extend(parent, from, seed, stride as usize)?,
        };
        self.seat.set_steps(&mutant.steps);
        // The worker may not live to the end of its turn.
        self.seat.set_counts(self.mutator.counts());
        self.pipelines[pipeline].harness.set_oracle_seed(seed);
        Ok(mutant)
    }

    fn give_up(&self, parent: &Parent) -> End {
        self.note_setback(parent);
        End::Setback
    }

    fn take_first_run(&mut self, parent: &Parent, run: &Run) -> End {
        if let Some(entry) = parent.lineage.parent.filter(|_| !run.new.is_empty()) {
            // The bitcode must be the entry's own, or the supervisor would store the entry a second time.
            let Entry { input, provenance, .. } = self.schedule[entry].clone();
            self.keep(parent, &[], run, input.bitcode.clone(), provenance == Provenance::Foreign);
        }
        if run.is_inconclusive { self.give_up(parent) } else { End::Nowhere }
    }

    /// Sends a mutant that reached new code to the corpus. With `trimming_room` it is trimmed first, if there is time.
    fn keep_find(&mut self, parent: &mut Parent, found: &Mutant, mut run: Run, trimming_room: Option<u16>) {
        let mut trimmed = None;
        if let Some(room) =
            trimming_room.filter(|_| self.trials_earned > 0.0 && run.new.len() <= trim::MAX_FEATURES)
            && let Ok(copy) = found.copy()
        {
            let mut walk = kinds::trimming(run.clone(), room);
            if let (End::At(smallest), Keeps::SameBlocks(best)) =
                (self.walk(parent, copy, &mut walk), walk.keeps)
            {
                (trimmed, run) = (Some(smallest), best);
            }
        }
        let module = &trimmed.as_ref().unwrap_or(found).module;
        self.board.examples.set(&run.new, size(module));
        self.keep(parent, &found.strategies, &run, module.to_bitcode().into(), self.is_guided());
    }

    /// Whether a mutant on a fold is still small and plain enough to go on from.
    fn is_close(&self, last: &Mutant, mutant: &Mutant, run: &Run, room: usize) -> bool {
        let is_as_plain = || {
            flag_count(&mutant.module) <= flag_count(&last.module)
                && !mutant.strategies[last.steps.len()..].contains(&"attributes")
        };
        !run.is_inconclusive
            && size(&mutant.module) <= room
            && (is_as_plain() || self.rng.chance(sweep::PERCENT_KEEPING_A_FLAG))
    }

    fn fires(&self, fold: &mut Fold, run: &Run) -> bool {
        match fold {
            Fold::Blocks(_) => run.missed == 0,
            Fold::AnyRewrite => !run.is_unchanged,
            Fold::Patch(goal) => self.aim.is_some_and(|aim| {
                let is_on_course = |&place: &usize| {
                    goal.is_none_or(|goal| {
                        run.on_aim.contains(&goal) || aim.runs_of(place) < aim.runs_of(goal)
                    })
                };
                let rarest = aim.rarest(&run.on_aim).filter(is_on_course);
                *goal = rarest.or(*goal);
                rarest.is_some()
            }),
        }
    }
}
