//! Which written `try` or `await` covers a call.

use apus_diagnostics::Span;

/// The `try` or the `await` expressions of a body, in source order.
pub(super) struct Markers(Vec<Marker>);

struct Marker {
    span: Span,
    /// The marker around this one.
    parent: Option<usize>,
    is_used: bool,
}

impl Markers {
    pub(super) fn new(spans: impl Iterator<Item = Span>) -> Markers {
        let mut spans: Vec<_> = spans.collect();
        spans.sort();
        spans.dedup();
        let mut markers = Markers(Vec::with_capacity(spans.len()));
        for span in spans {
            let parent = markers.around(span.at_start());
            markers.0.push(Marker { span, parent, is_used: false });
        }
        markers
    }

    fn around(&self, span: Span) -> Option<usize> {
        let last = self.0.partition_point(|marker| marker.span.start <= span.start).checked_sub(1);
        std::iter::successors(last, |&index| self.0[index].parent).find(|&index| self.0[index].span.contains(span))
    }

    /// Whether any marker from `start` on covers the span.
    pub(super) fn cover(&mut self, span: Span, start: u32) -> bool {
        let (mut next, mut is_covered) = (self.around(span), false);
        while let Some(marker) = next.map(|index| &mut self.0[index]).filter(|marker| marker.span.start >= start) {
            (marker.is_used, is_covered, next) = (true, true, marker.parent);
        }
        is_covered
    }

    /// The markers that have covered nothing.
    pub(super) fn unused(&self) -> impl Iterator<Item = Span> {
        self.0.iter().filter(|marker| !marker.is_used).map(|marker| marker.span)
    }
}
