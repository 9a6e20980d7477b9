//! Lists of any length for sources, which are `Copy` and cannot allocate: a note's zones, or its pages of grains.
//!
//! All of a synth's notes link theirs through one set of slots. As with [`pages`](super::pages), a list keeps its slots by
//! going through them in every block, so a voice that ends or is stolen needs no cleaning up.

use super::pages::Reservations;

pub struct Slots<T> {
    /// Each with the next of its list.
    items: Vec<Option<(T, Option<u16>)>>,
    reservations: Reservations,
}

/// The newest comes first.
#[derive(Clone, Copy, Default)]
pub struct List {
    first: Option<u16>,
    /// The last block in which its slots are still its own.
    due: u64,
}

impl<T> Slots<T> {
    pub fn new(count: usize) -> Self {
        Self { items: (0..count).map(|_| None).collect(), reservations: Reservations::new(count) }
    }

    fn first(list: &List, block: u64) -> Option<u16> {
        list.first.filter(|_| block <= list.due)
    }

    pub fn newest(&self, list: &List, block: u64) -> Option<&T> {
        self.items[usize::from(Self::first(list, block)?)].as_ref().map(|(item, _)| item)
    }

    /// Returns false if there is no free slot.
    pub fn push(&mut self, list: &mut List, item: T, block: u64) -> bool {
        let Some(slot) = self.reservations.take(block) else { return false };
        self.items[usize::from(slot)] = Some((item, Self::first(list, block)));
        *list = List { first: Some(slot), due: list.due.max(block) };
        true
    }

    /// Goes through a list's items with their slots' numbers, and keeps those for which `keep` says so.
    pub fn retain(&mut self, list: &mut List, block: u64, mut keep: impl FnMut(usize, &mut T) -> bool) {
        let (mut next, mut before) = (Self::first(list, block), None::<usize>);
        *list = List { first: next, due: block + 1 };
        while let Some((slot, Some((item, after)))) =
            next.map(|slot| (slot, &mut self.items[usize::from(slot)]))
        {
            next = *after;
            if keep(slot.into(), item) {
                self.reservations.keep(slot, block);
                before = Some(slot.into());
            } else {
                self.items[usize::from(slot)] = None;
                *before
                    .and_then(|before| self.items[before].as_mut())
                    .map_or(&mut list.first, |(_, link)| link) = next;
            }
        }
    }

    /// Those of every list.
    pub fn all(&mut self, block: u64) -> impl Iterator<Item = &mut T> {
        let taken =
            self.items.iter_mut().zip(self.reservations.are_free(block)).filter(|(_, is_free)| !is_free);
        taken.filter_map(|(item, _)| item.as_mut().map(|(item, _)| item))
    }

    /// From 0 to 1.
    pub fn free_share(&self, block: u64) -> f32 {
        self.reservations.free(block) as f32 / self.items.len() as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_keep_their_items_in_order_and_one_that_is_left_alone_loses_its_slots() {
        let (mut slots, mut lists) = (Slots::new(6), [List::default(); 2]);
        assert!(
            (0..6).all(|item| slots.push(&mut lists[item % 2], item, 1)) && !slots.push(&mut lists[0], 6, 1)
        );
        let visit = |slots: &mut Slots<usize>, list: &mut List, block, without| {
            let mut seen = Vec::new();
            slots.retain(list, block, |_, item| {
                seen.push(*item);
                *item != without
            });
            seen
        };
        assert_eq!(visit(&mut slots, &mut lists[1], 1, 5), [5, 3, 1]);
        for (block, without, seen) in [(1, 2, &[4, 2, 0][..]), (2, 4, &[4, 0]), (3, 9, &[0])] {
            assert_eq!(visit(&mut slots, &mut lists[0], block, without), seen);
        }
        assert_eq!(slots.all(3).map(|item| *item).collect::<Vec<_>>(), [0]);
        assert!(slots.push(&mut lists[0], 7, 3) && visit(&mut slots, &mut lists[1], 3, 9).is_empty());
    }
}
