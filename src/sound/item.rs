//! Reading and writing sounds, performances and set lists.

use super::categories::{PLAIN_CATEGORY, tidy_category};
use super::fields::{FieldWriter, Fields, tidy_name};
use super::{Loops, PARTS, Performance, SetList, Sound, Step, factory, kinds};
use crate::formats::typed::{self, Entry, Value, quote};
use crate::param::{Format, Patch, Scope};
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;

/// The three kinds of item. Each has its own folder, names and program numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collection {
    Sounds,
    Performances,
    SetLists,
}

impl Collection {
    pub const ALL: [Self; 3] = [Self::Sounds, Self::Performances, Self::SetLists];

    pub fn noun(self) -> &'static str {
        ["sound", "performance", "set list"][self as usize]
    }

    pub(super) fn folder(self) -> &'static str {
        ["sounds", "performances", "set-lists"][self as usize]
    }

    /// Guesses the kind of item from a file's keys.
    fn of(fields: &Fields) -> Self {
        let is_part = |key: &str| key.strip_prefix("part").is_some_and(|rest| rest.contains(".sound"));
        match fields.keys().find(|&key| key == "steps" || is_part(key)) {
            Some("steps") => Self::SetLists,
            Some(_) => Self::Performances,
            None => Self::Sounds,
        }
    }
}

/// Finds a sound that a performance names.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Result<Sound>;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Sound(Box<Sound>),
    Performance(Box<Performance>),
    SetList(SetList),
}

impl Item {
    /// A file from anywhere. The tables and recordings that it names are looked for beside it first.
    pub fn read(path: &Path, lookup: Lookup) -> Result<Self> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let item = typed::read(path).and_then(|text| Self::parse(&text, &stem, None, lookup));
        let mut item = item.with_context(|| path.display().to_string())?;
        let folder = path.parent().unwrap_or(Path::new(""));
        item.patches_mut().into_iter().for_each(|patch| kinds::resolve_paths(patch, folder));
        Ok(item)
    }

    /// `stem` stands in for a missing name. With no `collection` it is whichever kind it looks like.
    pub fn parse(text: &str, stem: &str, collection: Option<Collection>, lookup: Lookup) -> Result<Self> {
        let (fields, format) = Fields::with_format(text)?;
        let lookup: Lookup = &|name| Ok(factory::as_voiced_in(format, lookup(name)?));
        let (name, category) = (tidy_name(stem), PLAIN_CATEGORY.into());
        Ok(match collection.unwrap_or_else(|| Collection::of(&fields)) {
            Collection::Sounds => {
                // It is called after its file, and not after the sound that it starts from.
                let renamed = |from: &str| Ok(Sound { name: name.clone(), ..lookup(from)? });
                let plain = Sound { name: name.clone(), category, ..Sound::default() };
                Self::Sound(plain.amended(fields, &renamed)?.into())
            }
            Collection::Performances => {
                let performance =
                    Performance { name, category, ..Performance::default() }.amended(fields, lookup)?;
                Self::Performance(performance.into())
            }
            Collection::SetLists => Self::SetList(SetList::parse(fields, name)?),
        })
    }

    pub fn text(&self) -> String {
        let mut writer = FieldWriter::new();
        match self {
            Self::Sound(sound) => sound.write(&mut writer),
            Self::Performance(performance) => performance.write(&mut writer),
            Self::SetList(list) => list.write(&mut writer),
        }
        writer.as_str().into()
    }

    pub fn collection(&self) -> Collection {
        match self {
            Self::Sound(_) => Collection::Sounds,
            Self::Performance(_) => Collection::Performances,
            Self::SetList(_) => Collection::SetLists,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Sound(sound) => &sound.name,
            Self::Performance(performance) => &performance.name,
            Self::SetList(list) => &list.name,
        }
    }

    pub fn rename(&mut self, name: &str) {
        name.clone_into(match self {
            Self::Sound(sound) => &mut sound.name,
            Self::Performance(performance) => &mut performance.name,
            Self::SetList(list) => &mut list.name,
        });
    }

    pub fn category(&self) -> &str {
        match self {
            Self::Sound(sound) => &sound.category,
            Self::Performance(performance) => &performance.category,
            Self::SetList(_) => "",
        }
    }

    /// The patches that can name files.
    pub(super) fn patches_mut(&mut self) -> Vec<&mut Patch> {
        match self {
            Self::Sound(sound) => vec![&mut sound.patch],
            Self::Performance(performance) => {
                performance.parts.iter_mut().flatten().map(|sound| &mut sound.patch).collect()
            }
            Self::SetList(_) => Vec::new(),
        }
    }

    /// What the whole instrument plays when this is chosen.
    pub fn into_performance(self) -> Result<Performance> {
        match self {
            Self::Sound(sound) => Ok(Performance::solo(*sound)),
            Self::Performance(performance) => Ok(*performance),
            Self::SetList(list) => bail!("`{}` is a set list, not a sound or a performance", list.name),
        }
    }
}

fn look_up(entry: &Entry, lookup: Lookup) -> Result<Sound> {
    entry.on_its_line(|| lookup(&entry.typed()?))
}

impl Sound {
    /// `from` names a sound to start from, in place of this one.
    fn amended(self, mut fields: Fields, lookup: Lookup) -> Result<Self> {
        let mut sound = fields.take("from").map_or(Ok(self), |entry| look_up(&entry, lookup))?;
        sound.name = fields.take_name("name")?.unwrap_or(sound.name);
        sound.category = fields.take_name("category")?.map_or(sound.category, |typed| tidy_category(&typed));
        sound.imported_from = fields.take_name("imported_from")?.unwrap_or(sound.imported_from);
        fields.apply(&mut sound.patch, Scope::Sound, &["name", "category", "imported_from", "from"])?;
        Ok(sound)
    }

    fn write(&self, writer: &mut FieldWriter) {
        writer.text("name", &self.name).text("category", &self.category);
        if !self.imported_from.is_empty() {
            writer.require(Format::Two).text("imported_from", &self.imported_from);
        }
        writer.values(&self.patch, Scope::Sound);
    }
}

impl Performance {
    pub(super) fn amended(mut self, mut fields: Fields, lookup: Lookup) -> Result<Self> {
        self.name = fields.take_name("name")?.unwrap_or(self.name);
        self.category = fields.take_name("category")?.map_or(self.category, |typed| tidy_category(&typed));
        let keys: [_; PARTS] = std::array::from_fn(|part| format!("part{}.sound", part + 1));
        for (part, key) in self.parts.iter_mut().zip(&keys) {
            let named = fields.take(key).map(|entry| look_up(&entry, lookup)).transpose()?;
            let own = fields.take_under(&format!("{key}."));
            let is_used = named.is_some() || own.keys().next().is_some();
            *part = is_used.then(|| named.unwrap_or_default().amended(own, lookup)).transpose()?;
        }
        self.loops = Loops::take_from(&mut fields)?;
        let words: Vec<&str> =
            ["name", "category", "chain"].into_iter().chain(keys.iter().map(String::as_str)).collect();
        fields.apply(&mut self.patch, Scope::Performance, &words)?;
        ensure!(self.sound_count() > 0, "it has no sound in any part");
        Ok(self)
    }

    pub(super) fn write(&self, writer: &mut FieldWriter) {
        self.loops.write_chain(writer.text("name", &self.name).text("category", &self.category));
        writer.values(&self.patch, Scope::Performance);
        for (part, sound) in self.parts.iter().enumerate() {
            if let Some(sound) = sound {
                sound.write(
                    writer.require(Format::of_part(part)).line(format_args!("\n[part{}.sound]", part + 1)),
                );
            }
        }
        self.loops.write_tracks(writer);
    }
}

impl SetList {
    fn parse(mut fields: Fields, stem: String) -> Result<Self> {
        let name = fields.take_name("name")?.unwrap_or(stem);
        let steps = fields.take_list("steps")?.into_iter().map(Step::parse).collect::<Result<_>>()?;
        fields.finish(&["name", "steps"])?;
        Ok(Self { name, steps })
    }

    fn write(&self, writer: &mut FieldWriter) {
        if self.steps.iter().any(|step| step.song.is_some()) {
            writer.require(Format::Two);
        }
        writer.text("name", &self.name).list("steps", self.steps.iter().map(Step::text));
    }
}

impl Step {
    /// A bare name is a sound's.
    fn parse(entry: Entry) -> Result<Self> {
        const FORMS: &str =
            "a step is { sound = \"…\" } or { performance = \"…\" }, and may have or be { song = \"….mid\" }";
        let Value::Table(fields) = &entry.value else {
            return Ok(Self::of(Collection::Sounds, &tidy_name(&entry.on_its_line(|| entry.typed())?)));
        };
        fields.first().unwrap_or(&entry).on_its_line(|| {
            let typed = |key: &str| {
                fields.iter().find(|field| field.key.eq_ignore_ascii_case(key)).map(Entry::typed).transpose()
            };
            let named = |collection: Collection| {
                Ok(typed(collection.noun())?.map(|name| (collection, tidy_name(&name))))
            };
            let item: Result<_> = named(Collection::Sounds);
            let (item, song) = (item?.or(named(Collection::Performances)?), typed("song")?);
            ensure!(fields.len().max(1) == usize::from(item.is_some()) + usize::from(song.is_some()), FORMS);
            Ok(Self { item, song })
        })
    }

    /// Its keys and values, as a file has them.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &str)> {
        let item = self.item.iter().map(|(collection, name)| (collection.noun(), name.as_str()));
        item.chain(self.song.iter().map(|song| ("song", song.as_str())))
    }

    fn text(&self) -> String {
        format!(
            "{{ {} }}",
            self.fields()
                .map(|(key, name)| format!("{key} = {}", quote(name)))
                .collect::<Vec<_>>()
                .join(", ")
        )
    }
}
