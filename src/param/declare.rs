//! The macros that declare a section, a list of choices and a condition.

/// Declares an enum with a variant for each row, and its [`Section`](super::Section) as `Name::SECTION`.
///
/// Every field but `members` is required. It does not compile if the section is missing from the list in `sections/mod.rs`, if a row
/// is on no page, or if the pages do not fit the panel. A `page(title, rows, picture)` may be followed by the methods
/// of [`PageLayout`](super::PageLayout), and may borrow another section's row as `Section::Row`. `sections/warp.rs` is a short example.
macro_rules! section {
    ($(#[$doc:meta])* $name:ident {
        title: $title:literal, short_title: $short_title:literal, prefix: $prefix:literal, copies: $copies:expr,
        $(members: $members:expr,)? scope: $scope:ident, module: $module:ident,
        in_use: $in_use:expr,
        pages: [$(page($page:literal, [$($shown:ident $(::$borrowed:ident)?),+], $picture:expr) $(.$method:ident($argument:expr))*),+ $(,)?],
        rows: { $($variant:ident = $row:expr,)+ }
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($variant,)+ }

        impl $name {
            pub const SECTION: $crate::param::Section = $crate::param::Section {
                id: $crate::param::SectionId::$name,
                title: $title,
                short_title: $short_title,
                prefix: $prefix,
                copies: $copies $(* $members)?,
                members: 1 $(* $members)?,
                scope: $crate::param::Scope::$scope,
                module: $crate::param::Module::$module,
                in_use: $in_use,
                pages: &[$(
                    $crate::param::PageLayout::new($page, &[$(row_id!($name, $shown $(::$borrowed)?)),+], $picture) $(.$method($argument))*,
                )+],
                rows: &[$($row,)+],
            };

            /// This row, in no particular copy of the section.
            pub const fn id(self) -> $crate::param::RowId {
                $crate::param::RowId { section: $crate::param::SectionId::$name, index: self as usize }
            }

            /// This parameter in one copy of the section, counted from 0.
            pub const fn of(self, copy: usize) -> $crate::param::Param {
                const FIRST: usize = $crate::param::id::FIRST_PARAMS[$crate::param::SectionId::$name as usize];
                debug_assert!(copy < Self::SECTION.copies);
                $crate::param::Param::at(FIRST + copy * Self::SECTION.rows.len() + self as usize)
            }
        }

        impl From<$name> for $crate::param::Param {
            fn from(row: $name) -> Self {
                row.of(0)
            }
        }

        const _: () = $name::SECTION.check_pages();
    };
}

/// A row as a page names it.
macro_rules! row_id {
    ($own:ident, $section:ident::$row:ident) => {
        $section::$row.id()
    };
    ($own:ident, $row:ident) => {
        $own::$row.id()
    };
}

/// An enum that a parameter chooses from.
pub trait Choice: Copy + 'static {
    const ALL: &[Self];
    const NAMES: &[&str];
}

/// Declares a [`Choice`]: `Name { Variant = "name in files", … }`.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $name { $($variant,)+ }

        impl $crate::param::Choice for $name {
            const ALL: &[Self] = &[$(Self::$variant,)+];
            const NAMES: &[&str] = &[$($text,)+];
        }
    };
}

/// Makes a [`Condition`](super::Condition): `when!(Body::Kind is BodyKind::Plate | BodyKind::Gong)`.
macro_rules! when {
    ($section:ident::$row:ident is $choice:ident::$first:ident $(| $same:ident::$other:ident)*) => {
        $crate::param::Condition {
            row: $section::$row.id(),
            #[cfg(test)]
            names: <$choice as $crate::param::Choice>::NAMES,
            accepted: &[$choice::$first as usize $(, $same::$other as usize)*],
        }
    };
}
