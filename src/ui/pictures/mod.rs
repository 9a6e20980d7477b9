//! The picture on each parameter page, drawn from the real state: the same tables, curves and oscillators that sound.
//!
//! To add one, write `pub fn draw(canvas, scene)` in a file of its own, add a variant to [`Picture`] and match it in
//! [`painter`]. The canvas is clipped to [`PICTURE`].

mod algorithm;
mod body;
mod cloud;
mod decay;
mod dynamics;
mod envelope;
mod grains;
mod help;
mod impulse;
mod keys;
mod lfo;
mod operator;
mod output;
mod part_outputs;
mod pattern;
mod piano_roll;
mod players;
mod recording;
mod response;
mod routes;
mod sample;
mod sequence;
mod shape;
mod sweep;
mod wavetable;
mod zones;

pub use keys::audition;
pub use output::backdrop;
pub use piano_roll::draw as piano_roll;

use super::chapters::Page;
use super::paint::theme::{BACKGROUND, DIM, KNOBS, PICTURE, RAISED};
use super::paint::{Canvas, Colour, Rect, Style};
use super::state::View;
use crate::engine::picture::{Pictures, RoomPicture, SourcePicture};
use crate::param::{Param, Patch, Picture, Route, Source, Values};
use crate::synth::{PartView, Snapshot};

/// Where a graph goes, with a margin for its scales.
const PLOT: Rect = PICTURE.inset(10.0, 8.0);

/// All that a picture is drawn from.
pub struct Scene<'a> {
    pub view: View<'a>,
    /// The patch's values, with the newest note's in place of those that are modulated.
    pub values: &'a Values,
    /// As stored, without modulation.
    pub patch: &'a Patch,
    /// The page's first parameter, and which copy of its section that is in, or whose member.
    pub first: Param,
    pub copy: usize,
    pub live: &'a Snapshot,
    /// The edited part's share of the snapshot.
    pub playing: &'a PartView,
    pub time_s: f64,
    page: &'a Page,
}

impl<'a> Scene<'a> {
    /// What the engines of the edited sound have to draw.
    fn pictures(&self) -> &'a Pictures {
        self.view.editor.pictures(self.view.state.part)
    }

    /// Its encoder's colour if a parameter is on this page, and otherwise grey.
    pub fn colour(&self, param: impl Into<Param>) -> Colour {
        self.colour_of_any(&[param.into()])
    }

    /// For something that several parameters shape: the colour of the first of them that is on this page.
    pub fn colour_of_any(&self, wanted: &[Param]) -> Colour {
        let encoder = |&param| (0..KNOBS.len()).find(|&encoder| self.page.param(encoder) == Some(param));
        wanted.iter().find_map(encoder).map_or(DIM, |encoder| KNOBS[encoder])
    }

    /// Whether a parameter is on this page.
    pub fn shows(&self, param: impl Into<Param>) -> bool {
        self.colour(param) != DIM
    }

    /// The operator, step or point that the page edits, if it edits one.
    pub fn member(&self) -> Option<usize> {
        (self.first.section().members > 1).then(|| self.first.member())
    }

    /// Whether some route reads a source. An envelope or an LFO runs only then.
    pub fn uses(&self, source: Source) -> bool {
        (0..Route::SECTION.copies).any(|route| self.route_reads(route, source))
    }

    fn route_reads(&self, route: usize, source: Source) -> bool {
        [Route::Source, Route::Scale].iter().any(|row| self.values.choice::<Source>(row.of(route)) == source)
    }

    /// The colour of the encoder that was last turned, or of the first.
    pub fn accent(&self) -> Colour {
        let touched = self.view.state.touched.filter(|&param| self.shows(param));
        self.colour(touched.unwrap_or(self.first))
    }
}

/// A few words in the picture's upper right corner.
fn remark(canvas: &mut Canvas, text: &str) {
    let style = Style::SMALL.colour(DIM).right();
    let width = style.width(text) + 14.0;
    canvas.rounded(Rect::new(PLOT.right() - width, PLOT.y - 4.0, width, 21.0), 5.0, RAISED);
    canvas.text(text, (PLOT.right() - 7.0, PLOT.y + 11.0), style);
}

fn painter(picture: Picture, scene: &Scene) -> fn(&mut Canvas, &Scene) {
    match picture {
        Picture::Oscillator => match scene.pictures().oscillators[scene.copy] {
            SourcePicture::None => output::draw,
            SourcePicture::Waves(_) => wavetable::draw,
            SourcePicture::Partials(_) => recording::draw,
            SourcePicture::Waveform(_) => sample::draw,
            SourcePicture::Zones(_) => zones::draw,
            SourcePicture::Players(_) => players::resonances,
            SourcePicture::Operators(_) => algorithm::draw,
            SourcePicture::Steps(_) => sequence::draw,
        },
        Picture::Algorithm => algorithm::draw,
        Picture::OperatorEnvelope => operator::envelope,
        Picture::KeyScaling => operator::key_scaling,
        Picture::PitchEnvelope => operator::pitch_envelope,
        Picture::Sequence => sequence::draw,
        Picture::Shape => shape::draw,
        Picture::Chord => keys::chord,
        Picture::Unison => cloud::draw,
        Picture::Resonances => players::resonances,
        Picture::Pitches => players::pitches,
        Picture::Seats => players::seats,
        Picture::Wavetable => wavetable::draw,
        Picture::WarpedCycle => wavetable::warped,
        Picture::Recording => match scene.pictures().oscillators[scene.copy] {
            SourcePicture::Waveform(_) => sample::draw,
            SourcePicture::Zones(_) => zones::draw,
            _ => recording::draw,
        },
        Picture::GrainWindows => grains::windows,
        Picture::Partials => recording::partials,
        Picture::Input => recording::input,
        Picture::Body => body::draw,
        Picture::BodyImpulse => impulse::body,
        Picture::BodyResonances => players::body_resonances,
        Picture::Filters => response::filters,
        Picture::Voices => keys::voices,
        Picture::AmpEnvelope => envelope::amp,
        Picture::Envelope => envelope::modulator,
        Picture::Lfo => lfo::draw,
        Picture::LfoSteps => lfo::steps,
        Picture::MacroRoutes => routes::of_macro,
        Picture::Routes => routes::draw,
        Picture::Drive => dynamics::drive,
        Picture::Equalizer => response::part_equalizer,
        Picture::MasterEqualizer => response::master_equalizer,
        Picture::Chorus => sweep::chorus,
        Picture::Phaser => sweep::phaser,
        Picture::Delay => decay::delay,
        Picture::Compressor => dynamics::compressor,
        Picture::Reverb => match scene.pictures().room {
            RoomPicture::Decay => decay::reverb,
            RoomPicture::Response { .. } => impulse::reverb,
        },
        Picture::ReverbDecay => decay::reverb,
        Picture::ReverbImpulse => impulse::reverb,
        Picture::ArpPattern => pattern::draw,
        Picture::Zones => keys::parts,
        Picture::PartOutputs => part_outputs::draw,
        Picture::Output => output::draw,
        Picture::Spectrum => output::spectrum_alone,
        Picture::Help => help::draw,
    }
}

/// Draws a page's picture, dimmed if its module is switched off.
pub fn draw(canvas: &mut Canvas, page: &Page, view: View) {
    let Some(first) = page.params().next() else { return };
    let (patch, playing) = (view.patch(first), view.playing());
    let mut values = patch.values.clone();
    for route in 0..Route::SECTION.copies {
        Param::from_target(values[Route::Target.of(route)])
            .into_iter()
            .for_each(|moved| values.set(moved, playing.values[moved]));
    }
    let (live, time_s) = (&view.state.live, view.state.now.as_secs_f64());
    let scene =
        Scene { view, values: &values, patch, first, copy: first.owner(), live, playing, time_s, page };
    painter(page.picture, &scene)(canvas, &scene);
    if page.params().any(|param| param.is_switched_off(&patch.values)) {
        canvas.tint(PICTURE, BACKGROUND, 0.55);
    }
}
