//! What a debugger is told: files, scopes, variables and their types.

use std::cell::RefCell;
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use crate::{Block, Module, Op, Program, Symbol, Type, Value};

/// The number of a [`Description`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);
entity_impl!(Node, "!");

/// Numbered as in DWARF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Boolean = 2,
    Float = 4,
    Signed = 5,
    Unsigned = 7,
}

/// Each refers only to earlier ones, except that a structure may be referred to before its members exist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Description {
    File(String),
    Function {
        name: String,
        file: Node,
        line: u32,
    },
    Scope {
        parent: Node,
        file: Node,
        line: u32,
        column: u32,
    },
    /// The same scope, for code from another file.
    InFile {
        scope: Node,
        file: Node,
    },
    Position {
        scope: Node,
        line: u32,
        column: u32,
    },
    /// A parameter has a number, from 1.
    Local {
        name: String,
        ty: Node,
        position: Node,
        number: Option<u32>,
    },
    Global {
        name: String,
        ty: Node,
        symbol: Symbol,
        file: Node,
        line: u32,
    },
    Number {
        name: String,
        bytes: u64,
        encoding: Encoding,
    },
    Pointer(Option<Node>),
    Array {
        element: Node,
        count: u64,
        bytes: u64,
    },
    Enumeration {
        name: String,
        bytes: u64,
        cases: Vec<(String, u64)>,
    },
    Structure {
        name: String,
        bytes: u64,
        members: Vec<Node>,
    },
    /// Takes `bits` from bit `offset` on.
    Member {
        name: String,
        ty: Node,
        offset: u64,
        bits: u64,
    },
}

pub struct DebugInfo {
    pub main_file: String,
    pub folder: String,
    pub is_optimized: bool,
    /// The contents of the section `.debug_gdb_scripts`.
    pub scripts: Vec<u8>,
    pub nodes: PrimaryMap<Node, Description>,
}

impl DebugInfo {
    /// The scope, line and column of a position.
    pub fn position(&self, node: Node) -> (Node, u32, u32) {
        let Description::Position { scope, line, column } = self.nodes[node] else { panic!("{node} is no position") };
        (scope, line, column)
    }

    pub fn file_of(&self, scope: Node) -> Node {
        match self.nodes[scope] {
            Description::Function { file, .. } | Description::Scope { file, .. } | Description::InFile { file, .. } => {
                file
            }
            _ => panic!("{scope} is no scope"),
        }
    }
}

/// Adds descriptions to a module.
pub struct Dwarf {
    program: Rc<RefCell<Program>>,
    /// Those that mean the same whenever they look the same.
    unique: RefCell<FxHashMap<Description, Node>>,
    /// Whatever its user has described already, by a key of the user's.
    pub known: RefCell<FxHashMap<(u64, u64), Node>>,
}

impl Dwarf {
    pub(crate) fn new(module: &Module, path: &str, is_optimized: bool, script: &str) -> Dwarf {
        module.program.borrow_mut().debug_info = Some(DebugInfo {
            main_file: path.to_owned(),
            folder: std::env::current_dir().unwrap_or_default().display().to_string(),
            is_optimized,
            // The first byte marks Python text, and the first line is its name.
            scripts: format!("\x04apus-printers\n{script}\0").into_bytes(),
            nodes: PrimaryMap::new(),
        });
        Dwarf { program: module.program.clone(), unique: RefCell::default(), known: RefCell::default() }
    }

    fn with_nodes<T>(&self, action: impl FnOnce(&mut PrimaryMap<Node, Description>) -> T) -> T {
        action(&mut self.program.borrow_mut().debug_info.as_mut().expect("this made it").nodes)
    }

    fn add(&self, description: Description) -> Node {
        self.with_nodes(|nodes| nodes.push(description))
    }

    fn add_once(&self, description: Description) -> Node {
        *self.unique.borrow_mut().entry(description).or_insert_with_key(|description| self.add(description.clone()))
    }

    pub fn file(&self, path: &str) -> Node {
        self.add_once(Description::File(path.to_owned()))
    }

    /// Describes a function, and gives its scope.
    pub fn function(&self, function: Value, name: &str, file: Node, line: u32) -> Node {
        let node = self.add(Description::Function { name: name.to_owned(), file, line });
        self.program.borrow_mut().function_mut(function.symbol()).description = Some(node);
        node
    }

    pub fn inner_scope(&self, parent: Node, file: Node, line: u32, column: u32) -> Node {
        self.add(Description::Scope { parent, file, line, column })
    }

    pub fn scope_in_file(&self, scope: Node, file: Node) -> Node {
        self.add_once(Description::InFile { scope, file })
    }

    pub fn position(&self, scope: Node, line: u32, column: u32) -> Node {
        let position = Description::Position { scope, line, column };
        self.with_nodes(|nodes| match nodes.last() {
            Some((node, last)) if *last == position => node,
            _ => nodes.push(position),
        })
    }

    /// Declares a variable of the scope of `position`, whose address is in the stack slot `cell`.
    pub fn local(&self, name: &str, ty: Node, cell: Value, position: Node, block: Block) {
        self.declare(Description::Local { name: name.to_owned(), ty, position, number: None }, cell, block);
    }

    /// Like [`Dwarf::local`], for the parameter of this number, from 1. The scope must be the function's own.
    pub fn parameter(&self, name: &str, number: u32, ty: Node, cell: Value, position: Node, block: Block) {
        self.declare(Description::Local { name: name.to_owned(), ty, position, number: Some(number) }, cell, block);
    }

    fn declare(&self, variable: Description, cell: Value, block: Block) {
        let op = Op::Describe(self.add(variable));
        self.program.borrow_mut().function_mut(block.function).body.insert(block.label, None, op, Type::Void, &[cell]);
    }

    pub fn global(&self, name: &str, ty: Node, global: Value, file: Node, line: u32) -> Node {
        self.add(Description::Global { name: name.to_owned(), ty, symbol: global.symbol(), file, line })
    }

    pub fn number(&self, name: &str, bytes: u64, encoding: Encoding) -> Node {
        self.add_once(Description::Number { name: name.to_owned(), bytes, encoding })
    }

    pub fn pointer(&self, pointee: Option<Node>) -> Node {
        self.add_once(Description::Pointer(pointee))
    }

    pub fn array(&self, element: Node, count: u64, bytes: u64) -> Node {
        self.add_once(Description::Array { element, count, bytes })
    }

    pub fn enumeration(&self, name: &str, bytes: u64, cases: &[(&str, u64)]) -> Node {
        let cases = cases.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        self.add_once(Description::Enumeration { name: name.to_owned(), bytes, cases })
    }

    pub fn member(&self, name: &str, ty: Node, offset: u64, bits: u64) -> Node {
        self.add(Description::Member { name: name.to_owned(), ty, offset, bits })
    }

    /// A structure that may refer to itself, to be completed by [`Dwarf::structure`].
    pub fn forward(&self) -> Node {
        self.add(Description::Structure { name: String::new(), bytes: 0, members: Vec::new() })
    }

    pub fn structure(&self, forward: Node, name: &str, bytes: u64, members: &[Node]) {
        let structure = Description::Structure { name: name.to_owned(), bytes, members: members.to_vec() };
        self.with_nodes(|nodes| nodes[forward] = structure);
    }
}
