//! A copy-on-write table: a base that its clones share, and a private copy of each page that one of them has changed.

use std::ops::Index;
use std::sync::Arc;

use crate::simd::look_up;

/// `PAGE` is the number of entries that are copied together.
#[derive(Clone, Debug)]
pub(super) struct CowTable<T, const PAGE: usize = 512> {
    base: Arc<[T]>,
    /// Empty until the first write, so that reading an unchanged table costs one predictable branch.
    pages: Vec<Option<Box<[T]>>>,
}

impl<T: Clone, const PAGE: usize> CowTable<T, PAGE> {
    pub(super) fn len(&self) -> usize {
        self.base.len()
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Option<&T> {
        match self.pages.get(index / PAGE) {
            Some(Some(page)) => page.get(index % PAGE),
            _ => self.base.get(index),
        }
    }

    pub(super) fn get_mut(&mut self, index: usize) -> &mut T {
        self.pages.resize(self.base.len().div_ceil(PAGE), None);
        let start = index - index % PAGE;
        let copy = || self.base[start..self.base.len().min(start + PAGE)].into();
        &mut self.pages[index / PAGE].get_or_insert_with(copy)[index % PAGE]
    }

    /// Returns whether the entry changed. Writing the value that is already there copies nothing.
    pub(super) fn set(&mut self, index: usize, value: T) -> bool
    where
        T: PartialEq,
    {
        let is_different = self[index] != value;
        if is_different {
            *self.get_mut(index) = value;
        }
        is_different
    }

    /// Whether both are clones of one table, with the same changes.
    pub(super) fn is_unchanged_copy_of(&self, other: &Self) -> bool
    where
        T: PartialEq,
    {
        Arc::ptr_eq(&self.base, &other.base) && self.pages == other.pages
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &T> {
        (0..self.len()).map(|index| &self[index])
    }

    /// Replaces each index by its entry, or by 0 if it is out of range.
    #[inline(always)]
    pub(super) fn look_up(&self, indices: &mut [i32])
    where
        T: Copy + Into<i32>,
    {
        if self.pages.is_empty() {
            return look_up(&self.base, indices);
        }
        for index in indices {
            *index = self.get(*index as u32 as usize).map_or(0, |&entry| entry.into());
        }
    }
}

impl<T: Clone, const PAGE: usize> Index<usize> for CowTable<T, PAGE> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("the index is in the table")
    }
}

impl<T, const PAGE: usize> From<Vec<T>> for CowTable<T, PAGE> {
    fn from(entries: Vec<T>) -> Self {
        Self { base: entries.into(), pages: Vec::new() }
    }
}
