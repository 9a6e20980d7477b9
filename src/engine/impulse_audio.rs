//! From an impulse response's name to its audio. A body and a reverb can each use the other's factory responses.

use super::{Materials, registry};
use crate::formats::audio_file::Audio;
use crate::param::FileKind;
use crate::sound::material_names;
use anyhow::Result;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// It is cached, since each step of a knob that shapes the response needs it again. The factory's are seldom reshaped, and
/// can always be made again, so one of those is cached only from its second use.
pub fn load(name: &str, materials: &Materials) -> Result<Arc<Audio>> {
    let plain = name.to_ascii_lowercase();
    let make = |materials: &Materials| {
        let made = registry::FACTORY_RESPONSES.iter().find_map(|generate| generate(&plain));
        let audio = made.map_or_else(|| materials.audio(FileKind::Impulse, name), Ok)?;
        let bytes = audio.channels.len() * audio.frames() * size_of::<f32>();
        Ok((Arc::new(audio), bytes))
    };
    if material_names(FileKind::Impulse).contains(&plain.as_str()) {
        let was_used =
            materials.keep(FileKind::Impulse, name, (), |_| Ok((Arc::<AtomicBool>::default(), 0)))?;
        if !was_used.swap(true, Relaxed) {
            return Ok(make(materials)?.0);
        }
    }
    materials.keep(FileKind::Impulse, name, (), make)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factory_response_takes_space_in_the_cache_only_once_it_is_used_again() {
        let materials = Materials::new(Default::default());
        let uses = [(); 3].map(|()| (load("hall", &materials).unwrap(), materials.cached_bytes() >> 20));
        assert_eq!(uses.each_ref().map(|(_, cached_mib)| *cached_mib), [0, 2, 2]);
        assert!(Arc::ptr_eq(&uses[1].0, &uses[2].0) && uses[0].0.channels == uses[1].0.channels);
    }
}
