//! The errors that the state of a variable at an event implies.

use apus_diagnostics::{Diagnostic, Diagnostics};

use super::{Action, Observed, Shape, Status, Tracker, Variable};

pub(super) fn report<'t>(tracker: &Tracker, events: impl Iterator<Item = &'t Observed<'t>>, diagnostics: &Diagnostics) {
    // A property that is missing at `super.init` would be missed again by all that follows.
    let mut missed_at_super = Vec::new();
    let (mut errors, mut used_when_consumed) = (Vec::new(), Vec::new());
    for Observed { event, before } in events {
        let variable = tracker.variable(event.variable);
        let find = |wanted: &dyn Fn(usize) -> bool| event.elements.clone().find(|&element| wanted(element));
        let missing = || find(&|element| before[element] != Status::Full);
        let is_let = |element: usize| variable.elements[element].is_let;
        let message = match event.action {
            Action::Clear | Action::Replace | Action::Empty | Action::Fill | Action::Ask | Action::Release => None,
            Action::Read | Action::Consume | Action::Modify if missing().is_some() => {
                let consumed = tracker.events.iter().find(|other| {
                    other.variable == event.variable && other.action == Action::Consume && !variable.is_being_built
                });
                if let Some(consumed) = consumed {
                    let error =
                        Diagnostic::error(variable.span, format!("'{}' is used after it is consumed", variable.name));
                    if !used_when_consumed.contains(&event.variable) {
                        used_when_consumed.push(event.variable);
                        diagnostics.emit(
                            error
                                .with_note(consumed.span, "it is consumed here")
                                .with_note(event.span, "and used here"),
                        );
                    }
                    continue;
                }
                missing().map(|element| early_use(variable, element, event.elements.len() > 1))
            }
            Action::Read | Action::Consume => None,
            Action::Modify => find(&is_let)
                .map(|element| format!("cannot modify '{}': it is a 'let' constant", variable.elements[element].name)),
            Action::Assign => find(&|element| is_let(element) && before[element] != Status::Empty).map(|element| {
                format!("immutable value '{}' may only be initialized once", variable.elements[element].name)
            }),
            Action::Return if !variable.is_being_built && missing().is_some() => {
                let message = format!("'{}' must be given a new value after it is consumed", variable.name);
                diagnostics.emit(Diagnostic::error(variable.span, message).with_note(event.span, "it has none here"));
                None
            }
            Action::Return => missing().map(|element| early_return(variable, element)),
            Action::PassToSuper => missing().map(|element| {
                missed_at_super.push(element);
                format!("property '{}' is not initialized at the call of 'super.init'", variable.elements[element].name)
            }),
            Action::Delegate => find(&|element| before[element] != Status::Empty).map(|_| {
                let callee = if matches!(variable.shape, Shape::Object(_)) { "super" } else { "self" };
                format!("'{callee}.init' is called more than once in this initializer")
            }),
        };
        errors.extend(message.map(|message| (*event, message)));
    }
    for (event, message) in errors {
        let is_repeat = event.action == Action::Assign
            && tracker.variable(event.variable).is_being_built
            && missed_at_super.contains(&event.elements.start);
        if !is_repeat {
            diagnostics.error(event.span, message);
        }
    }
}

fn early_use(variable: &Variable, element: usize, uses_all: bool) -> String {
    let (name, missing) = (variable.name, &variable.elements[element]);
    match variable.shape {
        Shape::Object(_) if element >= variable.inherited() => "'self' is used before 'super.init' is called".into(),
        Shape::Whole if variable.is_being_built => {
            "'self' is used before 'self.init' is called or 'self' is assigned".into()
        }
        _ if uses_all => format!("'{name}' is used before '{}' is initialized", missing.name),
        _ if missing.is_let => format!("constant '{}' is used before it is initialized", missing.name),
        _ => format!("variable '{}' is used before it is initialized", missing.name),
    }
}

fn early_return(variable: &Variable, element: usize) -> String {
    match variable.shape {
        Shape::Object(_) if element >= variable.inherited() => {
            "'super.init' is not called on every path before this initializer returns".into()
        }
        Shape::Whole | Shape::Boxed(_) => {
            "'self.init' is not called, nor 'self' assigned, on every path before this initializer returns".into()
        }
        _ => format!("this initializer returns without initializing '{}'", variable.elements[element].name),
    }
}
