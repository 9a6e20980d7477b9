//! The declarations of all sections. To add one, write it in a file here and give that a line in the list below.

mod eq_rows;
mod matrix;

pub use matrix::{Route, Source};

use super::Section;

/// Takes `file: Section, …;` for each file. It declares the modules, exports what is in them and numbers the sections.
macro_rules! sections {
    ($($file:ident: $($name:ident),+;)+) => {
        $(
            mod $file;
            pub use $file::*;
        )+

        /// Names a section. As a number it is the section's index in [`SECTIONS`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum SectionId { $($($name,)+)+ Route }

        /// Every section but the routes, whose targets are drawn from these.
        const LISTED: &[Section] = &[$($($name::SECTION,)+)+];

        pub const SECTIONS: &[Section] = &[$($($name::SECTION,)+)+ Route::SECTION];
    };
}

// This is the order of `tutti params`, of the manual, and of the chapters within one `Module`.
sections! {
    voice: Voicing;
    osc: Osc, Vary;
    warp: Warp;
    spectral: Spectral, Partials;
    sample: Sample, Zones;
    grains: Grain, GrainTiming;
    ensemble: Ensemble, Players;
    fm: Fm, Operator, OperatorEnvelope, KeyScaling, FmMatrix, PitchEnvelope;
    sequence: Sequence, SequenceStep;
    extra_sources: Sub, Noise, Input;
    cross: Cross;
    table_files: TableFiles;
    body: Body, Exciter;
    plate: Plate, Pickup;
    springs: Springs;
    impulse: Impulse;
    cymbal: Cymbal;
    membrane: Membrane;
    string: BowedString;
    modes: Modes;
    piano: Piano, Sympathy;
    filter: Filter, Routing;
    envelope: Amp, Env;
    lfo: Lfo, LfoSteps;
    macros: Macro;
    shape: Shape, ShapePoint;
    effects: Drive, Equalizer, Chorus, Phaser, Delay, Compressor;
    reverb: Reverb, Hall, Convolution, ModalReverb;
    arp: Arp, ArpStep;
    chord: Chord, ScaleLock;
    part: Part, PartOutput;
    sequencer: Sequencer, Transport;
    master: Pitch, MasterEq, TuningFiles;
    midi: Midi, Mpe, Programs;
    devices: Audio, Capture, Panel;
}
