//! Follows a file from the browser through its import, so that the page can be told how it went.

use crate::platform::panel::Upload;
use crate::synth::{News, Rack};
use crate::ui::Ui;
use anyhow::{Result, anyhow};

/// The server takes one upload at a time.
#[derive(Default)]
pub struct Imports {
    /// The file is kept until the rack has done with it. With it, the outcome so far.
    current: Option<(Upload, Result<String>)>,
}

impl Imports {
    pub fn begin(&mut self, upload: Upload, ui: &mut Ui, rack: &mut Rack) {
        let begun = ui.import(rack, &upload.path).map(|()| "Imported".into());
        self.current = Some((upload, begun));
    }

    pub fn follow(&mut self, news: &[News], rack: &Rack) {
        let Some((_, outcome)) = &mut self.current else { return };
        for news in news {
            match news {
                News::Problem(problem) => *outcome = Err(anyhow!("{problem}")),
                News::Imported(name) if outcome.is_ok() => *outcome = Ok(format!("Imported {name}")),
                _ => {}
            }
        }
        if let Some((upload, outcome)) = self.current.take_if(|_| !rack.is_loading()) {
            // The temporary folder means nothing to the player.
            let folder = format!("{}/", upload.path.parent().unwrap_or(&upload.path).display());
            let _ = upload
                .answer
                .send(outcome.map_err(|error| anyhow!(format!("{error:#}").replace(&folder, ""))));
        }
    }
}
