//! The instrument as `tutti play` runs it, audio thread, governor and editor, with a script for its player and a clock
//! for its sound card.

use super::control;
use super::measurement::{Measurement, Timings};
use crate::app::audio_thread::{AudioStatus, AudioThread};
use crate::app::cli::EngineOptions;
use crate::editor::{Editor, EditorEvent, Mode};
use crate::midi::{Event, Message};
use crate::platform::audio::Output;
use crate::platform::midi_ports::Stamped;
use crate::rt::{self, Priority, Receiver, Sender};
use crate::sound::Library;
use crate::synth::{Health, Live};
use anyhow::{Result, anyhow, bail};
use ringbuf::traits::Consumer;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub const STEP: Duration = Duration::from_millis(10);
const LATE_BLOCKS_LISTED: usize = 8;

/// What a script plays with.
pub struct Controls {
    pub editor: Editor,
    keys: Sender<Stamped>,
}

impl Controls {
    pub fn send(&mut self, message: Message) {
        rt::send_patiently(
            &mut self.keys,
            Stamped { at: Instant::now(), port: Event::FIRST_DEVICE_PORT, message },
        );
    }
}

pub struct LiveRun {
    controls: Controls,
    audio: AudioThread,
    log: Receiver<Health>,
    backend: String,
    _library: tempfile::TempDir,
}

impl LiveRun {
    /// Its library is an empty one of its own.
    pub fn new(engine: &EngineOptions) -> Result<Self> {
        let (timing, library) = (engine.timing(), tempfile::tempdir()?);
        let machine = engine.build(timing, Priority::RealTime)?;
        let ((keys, played), (logger, log)) = (rt::ring(1024), rt::ring(16384));
        let audio = AudioThread {
            live: Live::new(machine.synth, machine.standby),
            output: Output::new(timing, None).0,
            inputs: vec![played],
            song: None,
            midi_out: None,
            audio_status: Arc::new(AudioStatus::default()),
            tap: None,
            log: Some(logger),
        };
        let editor = Editor::new(machine.remote, Library::open(Some(library.path().into())), Mode::Live);
        Ok(Self {
            controls: Controls { editor, keys },
            audio,
            log,
            backend: machine.backend,
            _library: library,
        })
    }

    /// Calls the script every [`STEP`], with the step's number.
    pub fn play(
        self,
        name: &str,
        length: Duration,
        mut script: impl FnMut(u32, &mut Controls) -> Result<()>,
    ) -> Result<Measurement> {
        let Self { mut controls, mut audio, mut log, backend, _library } = self;
        let (audio_status, timing) = (audio.audio_status.clone(), audio.live.synth().timing());
        // Filled now, so that the record itself does not look like a leak.
        let mut loads = vec![[f32::NAN; 3]; (1.1 * length.as_secs_f32() / timing.block_s()) as usize];
        let (mut blocks, mut thinned, mut on_standby, mut resident_mb) = (0, 0, 0, Vec::new());
        let (mut overfull, mut late_at_s) = (0, Vec::new());
        let is_locked = rt::lock_memory();
        let audio = rt::spawn("tutti-audio", Priority::RealTime, move || {
            let before = rt::page_faults();
            audio.run();
            (rt::page_faults() - before, audio.live.synth().faulty_samples())
        })?;
        let periods = (length.as_secs_f32() / timing.block_s()) as usize;
        let control = rt::spawn("tutti-control", Priority::RealTime, move || control::run(timing, periods))?;
        let (started, steps) = (Instant::now(), length.div_duration_f32(STEP) as u32);
        let played = (0..steps).try_for_each(|step| {
            std::thread::sleep((started + STEP * step).saturating_duration_since(Instant::now()));
            script(step, &mut controls)?;
            for news in controls.editor.poll() {
                if let EditorEvent::Error(problem) = news {
                    bail!(problem);
                }
            }
            for (load, health) in loads[blocks..].iter_mut().zip(log.pop_iter()) {
                *load = [health.load, health.own_load, health.backend_load];
                if health.is_late() && late_at_s.len() < LATE_BLOCKS_LISTED {
                    late_at_s.push(blocks as f32 * timing.block_s());
                }
                blocks += 1;
                overfull += u32::from(health.planned_load > 1.0);
                thinned += u32::from(health.share < 1.0);
                on_standby += u32::from(health.gpu.is_away());
            }
            // A little before its end, when a run beside this one may already be sorting its record.
            if (step + steps / 100 + 1).is_multiple_of((steps / 5).max(1)) {
                resident_mb.push(resident_mb_now()?);
            }
            Ok(())
        });
        audio_status.closing.store(true, Relaxed);
        let (page_faults, faulty_samples) = audio.join().map_err(|_| anyhow!("the audio thread failed"))?;
        played?;
        let control = control.join().map_err(|_| anyhow!("the control failed"))??;

        let percents =
            |which: usize| Timings::of(blocks.max(1), |block| Ok(100.0 * f64::from(loads[block][which])));
        let (percent, own, of_backend) = (percents(0)?, percents(1)?, percents(2)?);
        let worst_block = (0..blocks).max_by(|&a, &b| loads[a][0].total_cmp(&loads[b][0])).unwrap_or(0);
        Ok(Measurement::new(name, percent.quantile(0.999), "% of the period at 99.9%")
            .with("backend", format!("{backend}, {} frames", timing.frames))
            .with("blocks", blocks)
            .with("median_percent", percent.median())
            .with("worst_percent", percent.quantile(1.0))
            .with("worst_block_at_s", worst_block as f32 * timing.block_s())
            .with("backend_worst_percent", of_backend.quantile(1.0))
            .with("cpu_stage_percent_at_99.9", own.quantile(0.999))
            .with("cpu_stage_worst_percent", own.quantile(1.0))
            .with("late_blocks_by_the_engine", audio_status.late.load(Relaxed))
            .with("first_late_blocks_at_s", late_at_s)
            .with("blocks_planned_too_full", overfull)
            .with("control_slowdown_at_99.9", control.quantile(0.999) / control.median())
            .with("control_worst_slowdown", control.quantile(1.0) / control.median())
            .with("xruns_by_any_cause", audio_status.xruns.load(Relaxed))
            .with("memory_is_locked", is_locked)
            .with("page_faults_of_the_audio_thread", page_faults)
            .with("faulty_samples", faulty_samples)
            .with("dropped_jobs", audio_status.dropped_jobs.load(Relaxed))
            .with("thinned_blocks", thinned)
            .with("blocks_without_the_gpu", on_standby)
            .with("most_resident_mb", resident_mb.iter().max().copied())
            .with("resident_mb_at_each_fifth", resident_mb))
    }
}

fn resident_mb_now() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse::<u64>().ok());
    Ok(kilobytes.unwrap_or(0) / 1024)
}
