//! The macros that turn the lists in [`registry`](super::registry) into types which stand for any engine of a kind.
//!
//! Sources and bodies become enums, because a voice starts on the audio thread, which cannot box. Their methods are
//! those of the contracts.

macro_rules! sources {
    (oscillators { $first:ident => $first_type:ty, $($osc:ident => $osc_type:ty,)* } always { $($fixed:ident => $fixed_type:ty,)+ }) => {
        sources!(@enums $first => $first_type, $($osc => $osc_type,)* $($fixed => $fixed_type,)+);

        impl PreparedSource {
            /// How many sources a voice has beside its oscillators.
            pub const ALWAYS: usize = [$(stringify!($fixed)),+].len();
            /// What all the sources of one voice need.
            pub(super) const NEEDS: Needs = <$first_type as Source>::NEEDS
                $(.or(<$osc_type as Source>::NEEDS))*
                .times(crate::param::Osc::SECTION.copies)
                $(.and(<$fixed_type as Source>::NEEDS))+;

            pub fn oscillator(patch: &Patch, osc: usize, materials: &Materials) -> Result<Self> {
                use crate::param::{Osc, OscKind};
                Ok(match patch.values.choice(Osc::Kind.of(osc)) {
                    OscKind::Off | OscKind::$first => Self::$first(<$first_type>::prepare(patch, osc, materials)?),
                    $(OscKind::$osc => Self::$osc(<$osc_type>::prepare(patch, osc, materials)?),)*
                })
            }

            pub fn always(patch: &Patch, materials: &Materials) -> Result<[Self; Self::ALWAYS]> {
                Ok([$(Self::$fixed(<$fixed_type>::prepare(patch, 0, materials)?)),+])
            }
        }
    };
    (@enums $($name:ident => $type:ty,)+) => {
        use super::source::{Source, SourceContext, Start};
        use super::{Materials, Needs, picture};
        use crate::dsp::Timing;
        use crate::param::{Patch, Values};
        use anyhow::Result;

        pub enum PreparedSource { $($name(<$type as Source>::Prepared),)+ }

        #[derive(Clone, Copy)]
        pub enum AnySource { $($name($type),)+ }

        impl PreparedSource {
            pub fn start(&self, start: Start, context: &SourceContext) -> AnySource {
                match self { $(Self::$name(own) => AnySource::$name(Source::start(own, start, context)),)+ }
            }

            pub fn listen(&self, values: &Values, timing: Timing, plan: &mut Plan) -> bool {
                match self { $(Self::$name(own) => plan.within(<$type>::NEEDS, |plan| <$type>::listen(own, values, timing, plan)),)+ }
            }

            pub fn delays_release(&self, values: &Values, playing: Option<&AnySource>) -> bool {
                match (self, playing) {
                    $((Self::$name(own), Some(AnySource::$name(source))) => <$type>::delays_release(own, values, Some(source)),)+
                    $((Self::$name(own), _) => <$type>::delays_release(own, values, None),)+
                }
            }

            pub fn picture(&self) -> picture::SourcePicture {
                match self { $(Self::$name(own) => <$type>::picture(own),)+ }
            }
        }

        impl AnySource {
            pub fn plan(&mut self, prepared: &PreparedSource, context: &SourceContext, plan: &mut Plan) {
                match (self, prepared) {
                    $((Self::$name(source), PreparedSource::$name(own)) => {
                        plan.within(<$type>::NEEDS, |plan| Source::plan(source, own, context, plan))
                    })+
                    _ => unreachable!("a source keeps what it was started with"),
                }
            }

            pub fn playheads(&self) -> Option<[f32; 2]> {
                match self { $(Self::$name(source) => source.playheads(),)+ }
            }

            pub fn levels(&self) -> Option<[f32; crate::param::OPERATORS]> {
                match self { $(Self::$name(source) => source.levels(),)+ }
            }
        }
    };
}

macro_rules! bodies {
    ($($name:ident => $type:ty,)+) => {
        use super::Quality;
        use super::body::{Body, BodyContext, BodyView, Exciter, Note, Outline, Owner};

        pub enum PreparedBody { $($name(<$type as Body>::Prepared),)+ }

        #[derive(Clone, Copy)]
        #[expect(clippy::large_enum_variant, reason = "a body starts on the audio thread, which cannot allocate")]
        pub enum AnyBody { $($name($type),)+ }

        impl PreparedBody {
            pub(super) const NEEDS: Needs = Needs::NONE$(.or(<$type>::NEEDS))+;

            /// None for a sound with no body.
            pub fn of(patch: &Patch, materials: &Materials, timing: Timing) -> Result<Option<(Self, Owner)>> {
                use crate::param::{self, BodyKind};
                Ok(match patch.values.choice(param::Body::Kind) {
                    BodyKind::Off => None,
                    $(BodyKind::$name => {
                        Some((Self::$name(<$type>::prepare(patch, materials, timing)?), <$type>::owner(&patch.values)))
                    })+
                })
            }

            pub fn is_stirred(&self, context: &BodyContext, plan: &super::Plan) -> bool {
                match self { $(Self::$name(_) => <$type>::is_stirred(context, plan),)+ }
            }

            pub fn start(&self, context: &BodyContext, quality: Quality) -> AnyBody {
                match self { $(Self::$name(own) => AnyBody::$name(Body::start(own, context, quality)),)+ }
            }

            pub fn picture(&self) -> picture::BodyPicture {
                match self { $(Self::$name(own) => <$type>::picture(own),)+ }
            }

            pub fn show(&self, outline: Outline, view: &mut BodyView) {
                match self { $(Self::$name(own) => <$type>::show(own, outline, view),)+ }
            }
        }

        impl AnyBody {
            pub fn can_play(&self, prepared: &PreparedBody, context: &BodyContext) -> bool {
                match (self, prepared) {
                    $((Self::$name(body), PreparedBody::$name(own)) => body.can_play(own, context),)+
                    _ => unreachable!("a body keeps what it was started with"),
                }
            }

            pub fn receive(&mut self, note: &Note) {
                match self { $(Self::$name(body) => body.receive(note),)+ }
            }

            pub fn plan(
                &mut self,
                prepared: &PreparedBody,
                context: &BodyContext,
                exciter: &mut Exciter,
                slot: usize,
                plan: &mut Plan,
            ) -> Option<Outline> {
                match (self, prepared) {
                    $((Self::$name(body), PreparedBody::$name(own)) => {
                        plan.within(<$type>::NEEDS, |plan| Body::plan(body, own, context, exciter, slot, plan))
                    })+
                    _ => unreachable!("a body keeps what it was started with"),
                }
            }
        }
    };
}

macro_rules! rooms {
    ($($name:ident => $type:ty,)+) => {
        use super::room::{PrepareRoom, Room};

        /// Enough for any one room.
        pub const ROOM_NEEDS: Needs = Needs::NONE$(.or(<$type>::NEEDS))+;

        /// None for a sound with no reverb.
        pub fn prepare_room(patch: &Patch, materials: &Materials, timing: Timing) -> Result<Option<Box<dyn Room>>> {
            use crate::param::{Reverb, ReverbKind};
            Ok(match patch.values.choice(Reverb::Kind) {
                ReverbKind::Off => None,
                $(ReverbKind::$name => Some(Box::new(<$type>::prepare(patch, materials, timing)?)),)+
            })
        }
    };
}
