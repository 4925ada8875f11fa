//! A program in the making: its functions and globals.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::{
    AliasTag, Attribute, Block, Body, Callee, Contents, Convention, Data, Definition, Dwarf, Function, Global, Linkage,
    Note, Op, Position, Program, Signature, Symbol, Type, Value,
};

pub struct Module {
    /// Shared with the builders, of which several are open at a time.
    pub(crate) program: Rc<RefCell<Program>>,
    /// The first symbol of each name.
    named: RefCell<FxHashMap<String, Value>>,
    dwarf: OnceCell<Dwarf>,
}

impl Module {
    pub fn new(name: &str) -> Module {
        let program = Program { name: name.to_owned(), ..Program::default() };
        Module { program: Rc::new(program.into()), named: RefCell::default(), dwarf: OnceCell::new() }
    }

    pub fn finish(&self) -> Program {
        self.program.take()
    }

    /// The module's debug information. The first call names its main file, and gives the script that gdb loads.
    pub fn dwarf(&self, path: &str, is_optimized: bool, script: &str) -> &Dwarf {
        self.dwarf.get_or_init(|| Dwarf::new(self, path, is_optimized, script))
    }

    pub fn void(&self) -> Type {
        Type::Void
    }

    pub fn pointer(&self) -> Type {
        Type::Pointer
    }

    pub fn integer(&self, bits: u32) -> Type {
        Type::Integer(bits.try_into().expect("no integer is that wide"))
    }

    /// One of 80 bits is the x87's extended precision.
    pub fn float(&self, bits: u32) -> Type {
        assert!(matches!(bits, 16 | 32 | 64 | 80), "no float has {bits} bits");
        Type::Float(bits as u16)
    }

    pub fn word(&self, value: u64) -> Value {
        self.int(64, value)
    }

    pub fn int(&self, bits: u32, value: u64) -> Value {
        self.integer(bits).constant(value.into())
    }

    pub fn null(&self) -> Value {
        Type::Pointer.zero()
    }

    fn add(&self, name: &str, linkage: Linkage, definition: Definition, value: impl Fn(Symbol) -> Value) -> Value {
        let (mut program, mut named) = (self.program.borrow_mut(), self.named.borrow_mut());
        let (symbol, mut name) = (program.globals.next_key(), name.replace('\0', ""));
        let value = value(symbol);
        if named.contains_key(&name) {
            name = format!("{name}.{}", symbol.as_u32());
        } else if !name.is_empty() {
            named.insert(name.clone(), value);
        }
        program.globals.push(Global { name, linkage, definition });
        value
    }

    pub fn add_function(&self, name: &str, ty: Signature, convention: Convention, linkage: Linkage) -> Callee {
        let function = Function {
            signature: ty,
            convention,
            attributes: Vec::new(),
            body: Body::default(),
            description: None,
            is_own: false,
        };
        let pointer = self.add(name, linkage, Definition::Function(function.into()), |it| Value::Function(it, ty));
        Callee { pointer, ty, convention }
    }

    pub fn mark_own(&self, function: Value) {
        self.program.borrow_mut().function_mut(function.symbol()).is_own = true;
    }

    /// Applies to a function or to a call.
    pub fn set_convention(&self, target: Value, new: Convention) {
        let mut program = self.program.borrow_mut();
        let Value::Result(_, function, call) = target else {
            return program.function_mut(target.symbol()).convention = new;
        };
        if let Op::Call { convention, .. } = &mut program.function_mut(function).body.instructions[call].op {
            *convention = new;
        }
    }

    /// A number is added to a name that was taken.
    pub fn name_of(&self, global: Value) -> String {
        self.program.borrow().globals[global.symbol()].name.clone()
    }

    pub fn function_named(&self, name: &str) -> Option<Value> {
        self.named.borrow().get(name).copied().filter(|value| matches!(value, Value::Function(..)))
    }

    pub fn global_named(&self, name: &str) -> Option<Value> {
        self.named.borrow().get(name).copied().filter(|value| matches!(value, Value::Address { .. }))
    }

    /// Declares a global whose contents are elsewhere, or are given later by [`Module::define_global`].
    pub fn declare_global(&self, name: &str) -> Value {
        let address = |symbol| Value::Address { symbol, offset: 0, is_pointer: true };
        self.add(name, Linkage::Hidden, Definition::Elsewhere, address)
    }

    pub fn add_global(
        &self,
        name: &str,
        contents: Contents,
        alignment: u64,
        linkage: Linkage,
        constant: bool,
    ) -> Value {
        let global = self.declare_global(name);
        self.define_global(global, contents, alignment, linkage, constant);
        global
    }

    pub fn define_global(
        &self,
        global: Value,
        contents: Contents,
        alignment: u64,
        linkage: Linkage,
        is_constant: bool,
    ) {
        let global = &mut self.program.borrow_mut().globals[global.symbol()];
        (global.linkage, global.definition) = (linkage, Definition::Data(Data { contents, alignment, is_constant }));
    }

    pub fn set_thread_local(&self, declared: Value) {
        self.program.borrow_mut().globals[declared.symbol()].definition = Definition::ThreadLocal;
    }

    pub fn allow_shared_library(&self) {
        self.program.borrow_mut().may_be_shared = true;
    }

    /// Has the loader call a function. A module has at most one.
    pub fn add_constructor(&self, function: Value) {
        self.program.borrow_mut().constructor = Some(function.symbol());
    }

    pub fn set_linkage(&self, global: Value, linkage: Linkage) {
        self.program.borrow_mut().globals[global.symbol()].linkage = linkage;
    }

    pub fn add_block(&self, function: Value) -> Block {
        let function = function.symbol();
        Block { function, label: self.program.borrow_mut().function_mut(function).body.add_block() }
    }

    /// Adds an attribute to a function or to a call.
    pub fn add_attribute(&self, target: Value, position: Position, attribute: Attribute) {
        if target.is_instruction() {
            return self.note(target, Note::Attribute(position, attribute));
        }
        let mut program = self.program.borrow_mut();
        let attributes = &mut program.function_mut(target.symbol()).attributes;
        if !attributes.contains(&(position, attribute)) {
            attributes.push((position, attribute));
        }
    }

    pub fn alias_tag(&self, path: &[&str]) -> AliasTag {
        self.program.borrow_mut().alias_paths.push(path.iter().map(|&name| name.to_owned()).collect())
    }

    pub fn set_alias_tag(&self, access: Value, tag: AliasTag) {
        self.note(access, Note::Alias(tag));
    }

    pub fn set_invariant(&self, load: Value) {
        self.note(load, Note::Invariant);
    }

    pub fn set_range(&self, load: Value, low: u128, high: u128) {
        self.note(load, Note::Range(load.ty().constant(low), load.ty().constant(high)));
    }

    pub fn set_branch_weights(&self, branch: Value, weights: [u32; 2]) {
        self.note(branch, Note::Weights(weights));
    }

    fn note(&self, target: Value, note: Note) {
        let Value::Result(_, function, inst) = target else { panic!("only an instruction has notes") };
        self.program.borrow_mut().function_mut(function).body.add_note(inst, note);
    }
}
