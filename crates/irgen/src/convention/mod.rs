//! How functions take their arguments and give their results.
//!
//! The parameters of the machine function are, in order: each argument, as scalars or by address; the hidden pointers
//! (metadata, or a closure's context); where to put an indirect result; where to put an error; a coroutine's buffer.
//! It returns the scalars of a direct result, then a bit that is set when it threw. A coroutine's first half returns
//! the address of what it yields.
//!
//! An async function first takes its caller's frame and its task. Its result is indirect, and instead of returning it
//! resumes its caller. An async C function is the runtime's: it returns whether its caller goes on at once.

mod c;

use std::hash::{Hash, Hasher};

use apus_machine::{Callee, Convention, Module, Signature, Type, Value};
use apus_sil::{self as sil, Typing};
use apus_types::{FunctionType, Ty};

use crate::layout::{Layout, Layouts, Scalar};

#[derive(Clone, Copy, Debug)]
pub enum Passing {
    Direct(Layout),
    /// By address. The layout is that of the value there, if it matters and is known.
    Indirect(Option<Layout>),
    /// C's way with a large argument: the call copies it to the stack.
    OnStack(Layout),
}

impl Passing {
    pub const ADDRESS: Passing = Passing::Indirect(None);

    pub fn of(layout: Option<Layout>) -> Passing {
        layout.filter(|layout| layout.is_direct()).map_or(Passing::Indirect(layout), Passing::Direct)
    }

    pub fn is_indirect(self) -> bool {
        self.scalars().is_none()
    }

    fn scalars(self) -> Option<&'static [Scalar]> {
        match self {
            Passing::Direct(layout) => Some(layout.scalars()),
            Passing::Indirect(_) | Passing::OnStack(_) => None,
        }
    }

    /// How many machine parameters an argument takes.
    pub fn width(self) -> usize {
        self.scalars().map_or(1, <[Scalar]>::len)
    }
}

impl PartialEq for Passing {
    fn eq(&self, other: &Passing) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other) && self.scalars() == other.scalars()
    }
}

impl Eq for Passing {}

impl Hash for Passing {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.scalars().hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Abi {
    pub params: Vec<Passing>,
    pub hidden: usize,
    pub result: Passing,
    pub throws: bool,
    pub is_coroutine: bool,
    pub is_async: bool,
    pub convention: Convention,
}

impl Abi {
    /// A function that returns nothing and cannot throw.
    pub fn procedure(layouts: &Layouts, typing: Typing<'_>, params: Vec<Passing>) -> Abi {
        let result = Passing::of(layouts.of(typing, Ty::void()));
        Abi {
            params,
            hidden: 0,
            result,
            throws: false,
            is_coroutine: false,
            is_async: false,
            convention: Convention::Swift,
        }
    }

    /// The convention of a declared signature, which holds whatever its generic arguments are.
    pub fn declared(layouts: &Layouts, cx: &apus_types::Context, signature: &sil::Signature) -> Abi {
        let typing = Typing::new(cx, signature.generics);
        let pass = |param: &sil::Param| match param.convention {
            sil::Convention::Inout => Passing::ADDRESS,
            _ => Passing::of(layouts.of(typing, param.ty)),
        };
        let abi = Abi {
            params: signature.params.iter().map(pass).collect(),
            hidden: signature.generics.params.len(),
            result: Passing::of(layouts.of(typing, signature.result)),
            throws: signature.thrown.is_some(),
            is_coroutine: signature.yields.is_some(),
            is_async: false,
            convention: Convention::Swift,
        };
        if signature.is_async { abi.awaited() } else { abi }
    }

    /// The same arguments, for an async function.
    pub fn awaited(self) -> Abi {
        let result = match self.result {
            Passing::Direct(layout) if layout.size() > 0 => Passing::Indirect(Some(layout)),
            other => other,
        };
        Abi { result, is_async: true, convention: Convention::Tail, ..self }
    }

    /// How a `@convention(c)` function value is called. An async one is a bare ramp, which only the runtime calls.
    pub fn for_pointer(self) -> Abi {
        if self.is_async { Abi { hidden: 0, throws: false, ..self } } else { self.for_c() }
    }

    /// The entry that every function value has. Its one argument is an array of the addresses of the real ones, and
    /// its hidden ones are the context and the record of entries.
    pub fn general_entry(is_async: bool) -> Abi {
        let abi = Abi::entry(vec![Passing::ADDRESS], Passing::ADDRESS);
        if is_async { abi.awaited() } else { abi }
    }

    /// The entry for callers that know the layout of every parameter and of the result.
    pub fn register_entry(layouts: &Layouts, typing: Typing<'_>, function: &FunctionType) -> Option<Abi> {
        let pass = |ty| layouts.of(typing, ty).map(|layout| Passing::of(Some(layout)));
        let params =
            function.params.iter().map(|param| if param.is_inout() { Some(Passing::ADDRESS) } else { pass(param.ty) });
        let abi = Abi::entry(params.collect::<Option<_>>()?, pass(function.result)?);
        Some(if function.is_async { abi.awaited() } else { abi })
    }

    /// Entries may always throw, so that a function value converts to a throwing type unchanged.
    fn entry(params: Vec<Passing>, result: Passing) -> Abi {
        Abi {
            params,
            hidden: 2,
            result,
            throws: true,
            is_coroutine: false,
            is_async: false,
            convention: Convention::Swift,
        }
    }

    pub fn returned_types(&self, module: &Module) -> Vec<Type> {
        if self.is_async {
            return (self.convention == Convention::C).then(|| module.integer(1)).into_iter().collect();
        }
        let scalars = self.result.scalars().unwrap_or_default().iter().map(|scalar| scalar.register_type(module));
        scalars
            .chain(self.is_coroutine.then(|| module.pointer()))
            .chain(self.throws.then(|| module.integer(1)))
            .collect()
    }

    pub fn function_type(&self, module: &Module) -> Signature {
        let mut params = vec![module.pointer(); if self.is_async { 2 } else { 0 }];
        for param in &self.params {
            match param.scalars() {
                Some(scalars) => params.extend(scalars.iter().map(|scalar| scalar.register_type(module))),
                None => params.push(module.pointer()),
            }
        }
        let outputs = [self.result.is_indirect(), self.throws, self.is_coroutine];
        let pointers = self.hidden + outputs.iter().filter(|&&present| present).count();
        params.extend(std::iter::repeat_n(module.pointer(), pointers));
        params.rotate_right(self.has_leading_result().into());
        Signature::new(&self.returned_types(module), &params)
    }

    pub fn callee(&self, module: &Module, pointer: Value) -> Callee {
        Callee { pointer, ty: self.function_type(module), convention: self.machine_convention(module) }
    }

    /// Swift's convention differs from C's only in returning more in registers, and the runtime calls only by C's.
    pub fn machine_convention(&self, module: &Module) -> Convention {
        let is_plain = self.convention == Convention::Swift && self.returned_types(module).len() <= 2;
        if is_plain { Convention::C } else { self.convention }
    }
}
