//! Keeps a sound card open, by name, and the outputs muted whenever no audio is running.
//!
//! Any device of the board's will do while there is none. Once one plays, only the player's own choice may take its
//! place: plugging in a keyboard that is also a sound card must not move the sound.

use super::device_choices::DeviceChoices;
use super::messages::Announcer;
use super::output_mute::OutputMute;
use super::xruns::XrunWatch;
use crate::app::say;
use crate::dsp::Timing;
use crate::platform::audio::{self, DeviceSwitch, Duplex, Output, Pcm, PcmRequest, PcmSetup, Retired};
use crate::platform::system;
use crate::rt::Interval;
use anyhow::Result;
use std::sync::Arc;
use std::time::{Duration, Instant};

const REOPEN: Duration = Duration::from_millis(250);
/// Jetson's mixer has a great many controls to load, so a route that fails while a card plays is tried less often.
const REROUTE: Duration = Duration::from_secs(5);
/// A new card can be opened before udev has run `alsactl` on it, so its levels are set this often, [`REOPEN`] apart.
const LEVEL_ROUNDS: u32 = 16;

/// A device that has been closed to get another buffer, or other outputs.
struct Resizing {
    name: String,
    periods: usize,
    is_for_xruns: bool,
}

pub struct Card {
    choices: DeviceChoices,
    request: PcmRequest,
    switch: DeviceSwitch,
    duplex: Arc<Duplex>,
    /// What is playing, or why nothing is.
    state: Result<PcmSetup, String>,
    /// None while the audio thread has yet to hand back a device, which would be busy.
    next_try: Option<Instant>,
    xruns: XrunWatch,
    resizing: Option<Resizing>,
    level_rounds_left: u32,
    mute: OutputMute,
    route_fault: Option<String>,
    rerouting: Interval,
    /// Why another device is standing in for the chosen one.
    choice_fault: Option<String>,
    announcer: Announcer,
}

impl Card {
    /// Also returns the audio thread's end, and `timing` at the rate that the device grants.
    pub fn open(
        choices: DeviceChoices,
        timing: Timing,
        request: PcmRequest,
        duplex: Arc<Duplex>,
        announcer: Announcer,
    ) -> Result<(Self, Output, Timing)> {
        let route_fault = choices.set_route();
        let (state, pcm) = match duplex.open_output(|| Pcm::open_any(&choices.names(), &request)) {
            Ok(pcm) => (Ok(pcm.setup().clone()), Some(pcm)),
            Err(error) if choices.named.is_some() => return Err(error),
            Err(error) => (Err(format!("{error:#}")), None),
        };
        let timing =
            Timing { rate_hz: state.as_ref().map_or(timing.rate_hz, |setup| setup.engine_rate_hz), ..timing };
        let (output, switch) = Output::new(timing, pcm);
        let card = Self {
            mute: OutputMute::new(&choices.board),
            choices,
            // The engine's rate is fixed from here on.
            request: PcmRequest { rates_hz: vec![timing.rate_hz], ..request },
            switch,
            duplex,
            state,
            next_try: Some(Instant::now()),
            xruns: XrunWatch::default(),
            resizing: None,
            level_rounds_left: LEVEL_ROUNDS,
            route_fault,
            rerouting: Interval::new(REROUTE),
            choice_fault: None,
            announcer,
        };
        Ok((card, output, timing))
    }

    /// The device with its rate and buffer, or why there is none.
    pub fn setup(&self) -> Result<&PcmSetup, &str> {
        self.state.as_ref().map_err(|reason| &**reason)
    }

    /// Whether a device is playing, or will be again in a moment.
    pub fn is_present(&self) -> bool {
        self.state.is_ok() || self.resizing.is_some()
    }

    pub fn faults(&self) -> impl Iterator<Item = &String> {
        self.route_fault.iter().chain(&self.choice_fault).chain(self.mute.fault())
    }

    /// Takes the player's choice of device, which from now on goes before the command line's too.
    pub fn choose(&mut self, name: String) {
        (self.choices.named, self.choices.chosen, self.resizing) = (None, name, None);
        // The new name may be another for the card that is held, so that is closed first.
        if self.state.as_ref().is_ok_and(|playing| self.choices.names().first() != Some(&playing.name)) {
            self.close("the device is being changed");
        }
    }

    /// Takes the player's choice of buffer, which every device starts with.
    pub fn set_periods(&mut self, periods: usize) {
        self.request.periods = periods;
        self.resize(periods, false);
    }

    /// Takes the player's choice of how many pairs of outputs to open.
    pub fn set_pairs(&mut self, pairs: usize) {
        self.request.pairs = pairs;
        self.resize(self.request.periods, false);
    }

    /// `is_running` says whether the audio thread is making blocks, and `xruns` is its count of them.
    pub fn poll(&mut self, is_running: bool, xruns: u64) {
        match (self.switch.close_retired(), &self.state) {
            (Some(Retired::Failed), Ok(PcmSetup { name, .. })) => {
                self.announcer.warn(format!("audio device `{name}` lost; waiting for it"));
                self.state = Err(format!("audio device `{name}` has gone"));
                self.next_try = Some(Instant::now() + REOPEN);
            }
            (Some(_), _) => _ = self.next_try.get_or_insert_with(Instant::now),
            (None, _) => {}
        }
        if self.xruns.are_repeated(xruns, Instant::now())
            && let Ok(PcmSetup { more_periods: Some(periods), .. }) = self.state
        {
            self.resize(periods, true);
        }
        if self.next_try.is_some_and(|at| at <= Instant::now()) {
            self.next_try = Some(Instant::now() + REOPEN);
            if let Some(pcm) = self.reopen_resized().or_else(|| self.find_better()) {
                self.xruns.forget();
                self.state = Ok(pcm.setup().clone());
                self.switch.plug(Some(pcm));
            }
            self.set_levels();
        }
        self.mute.set_audible(is_running && self.state.is_ok());
    }

    fn close(&mut self, reason: &str) {
        self.mute.set_audible(false);
        self.switch.plug(None);
        (self.state, self.next_try) = (Err(reason.into()), None);
    }

    fn resize(&mut self, periods: usize, is_for_xruns: bool) {
        if let Ok(playing) = &self.state {
            self.resizing = Some(Resizing { name: playing.name.clone(), periods, is_for_xruns });
            self.close("the buffer is being changed");
        } else if let Some(resizing) = &mut self.resizing {
            (resizing.periods, resizing.is_for_xruns) = (periods, is_for_xruns);
        }
    }

    fn reopen_resized(&mut self) -> Option<Pcm> {
        let Resizing { name, periods, is_for_xruns } = self.resizing.take()?;
        let request = PcmRequest { periods, ..self.request.clone() };
        let pcm = self.duplex.open_output(|| Pcm::open(&name, &request)).ok()?;
        if is_for_xruns {
            let ms = 1e3 * pcm.setup().buffer().as_secs_f32();
            self.announcer
                .warn(format!("repeated xruns, so the buffer has grown to {periods} periods, {ms:.0} ms"));
        }
        say(format_args!("audio: {}", pcm.setup()));
        Some(pcm)
    }

    fn find_better(&mut self) -> Option<Pcm> {
        if self.state.is_err() || self.route_fault.is_some() && self.rerouting.is_due() {
            self.route_fault = self.choices.set_route();
        }
        let chosen = self.choices.chosen_names();
        let open = |names: &[String]| self.duplex.open_output(|| Pcm::open_any(names, &self.request));
        self.choice_fault = None;
        let pcm = match &mut self.state {
            Err(reason) => open(&self.choices.names()).map_err(|error| *reason = format!("{error:#}")).ok(),
            Ok(playing) if chosen.is_empty() || chosen.contains(&playing.name) => None,
            Ok(_) => open(&chosen).map_err(|error| self.choice_fault = Some(format!("{error:#}"))).ok(),
        }?;
        self.announcer.say(format!("audio: {}", pcm.setup()));
        self.level_rounds_left = LEVEL_ROUNDS;
        Some(pcm)
    }

    /// The appliance has no mixer to correct them with, and would forget. A desktop's levels are its owner's.
    fn set_levels(&mut self) {
        let Ok(PcmSetup { card: Some(card), name, .. }) = &self.state else { return };
        if self.level_rounds_left > 0 && system::is_service() {
            self.level_rounds_left -= 1;
            if let (Err(error), 0) = (audio::set_usb_outputs_to_0_db(*card), self.level_rounds_left) {
                self.announcer.warn(format!("audio device `{name}` may be quiet: {error:#}"));
            }
        }
    }
}
