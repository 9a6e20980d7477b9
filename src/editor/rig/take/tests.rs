use super::*;
use crate::formats::audio_file::{self, Purpose};
use std::io;
use std::sync::Mutex;

const RATE_HZ: u32 = 8000;

/// What a power cut could leave is kept after every write: only what was synced, and that with the new header too.
#[derive(Clone, Default)]
struct FakeDisk(Arc<Mutex<Contents>>);

#[derive(Default)]
struct Contents {
    cached: Vec<u8>,
    synced: Vec<u8>,
    /// Each with the frames that had been written by then.
    after_cuts: Vec<(usize, Vec<u8>)>,
    /// Writes past this fail, though the disk says that it has room.
    capacity: Option<usize>,
    free_bytes: Option<u64>,
}

impl Disk for FakeDisk {
    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<usize> {
        let (disk, offset) = (&mut *self.0.lock().unwrap(), offset as usize);
        let fits = bytes.len().min(disk.capacity.map_or(usize::MAX, |capacity| capacity - offset));
        if fits == 0 {
            return Err(io::ErrorKind::StorageFull.into());
        }
        disk.cached.resize(disk.cached.len().max(offset + fits), 0);
        disk.cached[offset..offset + fits].copy_from_slice(&bytes[..fits]);
        if disk.synced.len() > 100 {
            let with_header = [&disk.cached[..68], &disk.synced[68..]].concat();
            disk.after_cuts
                .extend([disk.synced.clone(), with_header].map(|left| (disk.cached.len() / 8, left)));
        }
        Ok(fits)
    }

    fn sync(&self) -> io::Result<()> {
        let disk = &mut *self.0.lock().unwrap();
        disk.synced.clone_from(&disk.cached);
        Ok(())
    }

    fn free_bytes(&self) -> io::Result<u64> {
        Ok(self.0.lock().unwrap().free_bytes.unwrap_or(1 << 40))
    }
}

fn ramp(frames: usize) -> Vec<Frame> {
    (0..frames).map(|n| [n as f32 / 1e6, 0.5]).collect()
}

/// With another reader than ours too.
fn frames_of(bytes: &[u8]) -> Vec<Frame> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let samples: Vec<f32> = hound::WavReader::new(bytes).unwrap().samples().map(Result::unwrap).collect();
    assert_eq!(audio_file::read(file.path(), Purpose::Recording).unwrap().frames(), samples.len() / 2);
    samples.as_chunks().0.to_vec()
}

/// A writer with this much waiting for it, that has been told to end.
fn writer(frames: usize, ring_frames: usize) -> Writer {
    let ((mut tap, receiver), shared) = (Tap::new(ring_frames), Arc::new(Shared::new()));
    ramp(frames).chunks(100).for_each(|block| tap.write(block));
    shared.is_ending.store(true, Relaxed);
    Writer { receiver, shared, rate_hz: RATE_HZ, file_frames: FILE_FRAMES }
}

#[test]
fn a_power_cut_at_any_moment_leaves_a_readable_file_that_lacks_at_most_two_seconds() {
    let disk = FakeDisk::default();
    writer(50_000, 50_000).write(disk.clone(), |_| unreachable!()).unwrap();
    let disk = disk.0.lock().unwrap();
    assert_eq!(frames_of(&disk.synced), ramp(50_000));
    let cuts: Vec<_> =
        disk.after_cuts.iter().filter(|(written, _)| *written > 2 * RATE_HZ as usize).collect();
    assert!(cuts.len() > 20);
    for (written, left) in cuts {
        let frames = frames_of(left);
        assert!(frames.len() + 2 * RATE_HZ as usize >= *written && frames == ramp(frames.len()));
    }
}

#[test]
fn a_disk_that_fills_or_is_pulled_leaves_the_file_whole_as_far_as_it_got() {
    let disk = FakeDisk::default();
    disk.0.lock().unwrap().capacity = Some(8 * 30_000 + 3);
    assert!(writer(50_000, 50_000).write(disk.clone(), |_| unreachable!()).is_err());
    assert_eq!(frames_of(&disk.0.lock().unwrap().cached), ramp(24_000));
}

#[test]
fn it_ends_while_the_disk_still_has_room_for_sounds_and_says_how_long_is_left() {
    for (spare_frames, fits) in [(9_000, true), (7_000, false)] {
        let (disk, mut writer) = (FakeDisk::default(), writer(8_000, 8_000));
        disk.0.lock().unwrap().free_bytes = Some(RESERVE_BYTES + 8 * spare_frames);
        let error = writer.write(disk, |_| unreachable!()).err().map(|error| error.to_string());
        assert_eq!(
            (error.as_deref(), writer.shared.frames_left.load(Relaxed)),
            ((!fits).then_some("the disk is full"), spare_frames)
        );
    }
}

#[test]
fn a_disk_that_stalls_for_too_long_ends_the_take_with_no_gap_in_it() {
    let disk = FakeDisk::default();
    let error = writer(50_000, 20_050).write(disk.clone(), |_| unreachable!()).unwrap_err();
    assert_eq!(
        (error.to_string(), frames_of(&disk.0.lock().unwrap().synced)),
        ("the disk is too slow".into(), ramp(20_000))
    );
}

#[test]
fn a_long_take_goes_on_in_further_files_without_losing_a_frame() {
    let disks = [(); 3].map(|()| FakeDisk::default());
    let mut writer = Writer { file_frames: 20_001, ..writer(50_000, 50_000) };
    writer.write(disks[0].clone(), |part| Ok(disks[part as usize - 1].clone())).unwrap();
    assert_eq!(disks.map(|disk| frames_of(&disk.0.lock().unwrap().synced)).concat(), ramp(50_000));
}
