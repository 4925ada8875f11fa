//! A function's lines, scopes and variables.

use apus_machine::{Description, Node};
use gimli::write::{AttributeValue, Expression, Range, UnitEntryId};
use gimli::{X86_64, constants as dw};
use rustc_hash::FxHashMap;

use super::{Unit, address};
use crate::function::Compiled;

struct Scope {
    entry: UnitEntryId,
    ranges: Vec<Range>,
    /// Where its current range starts, while the code is in it.
    open_since: Option<u32>,
}

impl Unit<'_> {
    pub(super) fn function(&mut self, node: Node, compiled: &Compiled) {
        let Description::Function { ref name, file, line } = self.info.nodes[node] else { return };
        let entry = self.declared(self.dwarf.unit.root(), dw::DW_TAG_subprogram, name, (file, line));
        let mut frame_base = Expression::new();
        frame_base.op_reg(X86_64::RBP);
        self.set(entry, dw::DW_AT_low_pc, AttributeValue::Address(address(compiled.symbol, 0)));
        self.set_number(entry, dw::DW_AT_high_pc, compiled.code.len() as u64);
        self.set(entry, dw::DW_AT_frame_base, AttributeValue::Exprloc(frame_base));
        self.lines(compiled, file, line);
        let scopes = self.scopes(entry, compiled);
        self.variables(entry, &scopes, compiled);
        let mut scopes: Vec<_> = scopes.into_iter().collect();
        scopes.sort_by_key(|&(node, _)| node);
        scopes.into_iter().for_each(|(_, scope)| self.set_ranges(scope.entry, scope.ranges));
    }

    /// Code of line 0 counts as part of the line before it.
    fn lines(&mut self, compiled: &Compiled, file: Node, line: u32) {
        let info = self.info;
        let rows = compiled.positions.iter().map(|&(offset, position)| {
            let (scope, line, column) = info.position(position);
            (offset, info.file_of(scope), line, column)
        });
        self.dwarf.unit.line_program.begin_sequence(Some(address(compiled.symbol, 0)));
        let rows = [(0, file, line, 0)].into_iter().chain(rows.filter(|row| row.2 != 0));
        let mut previous = None;
        for (index, (offset, file, line, column)) in rows.enumerate() {
            let id = self.file(file);
            let row = self.dwarf.unit.line_program.row();
            (row.address_offset, row.file, row.line, row.column) = (offset.into(), id, line.into(), column.into());
            row.prologue_end = index == 1;
            row.is_statement = previous.replace((file, line)) != Some((file, line)) || index == 1;
            self.dwarf.unit.line_program.generate_row();
        }
        self.dwarf.unit.line_program.end_sequence(compiled.code.len() as u64);
    }

    /// The innermost block around a scope, and the one around that. None for a function's own scope.
    fn block_of(&self, scope: Node) -> Option<(Node, Node)> {
        match self.info.nodes[scope] {
            Description::InFile { scope, .. } => self.block_of(scope),
            Description::Scope { parent, .. } => Some((scope, parent)),
            _ => None,
        }
    }

    fn scopes(&mut self, function: UnitEntryId, compiled: &Compiled) -> FxHashMap<Node, Scope> {
        let (mut scopes, mut open) = (FxHashMap::<Node, Scope>::default(), Vec::<Node>::new());
        let changes =
            compiled.positions.iter().map(|&(offset, position)| (offset, Some(self.info.position(position).0)));
        for (offset, scope) in changes.chain([(compiled.code.len() as u32, None)]).collect::<Vec<_>>() {
            let is_open = |block: Node| scopes.get(&block).is_some_and(|scope| scope.open_since.is_some());
            let (mut entered, mut outer) = (Vec::new(), scope.and_then(|scope| self.block_of(scope)));
            while let Some((block, parent)) = outer.filter(|&(block, _)| !is_open(block)) {
                entered.push(block);
                outer = self.block_of(parent);
            }
            while let Some(left) = open.pop_if(|&mut innermost| Some(innermost) != outer.map(|it| it.0)) {
                let Some(scope) = scopes.get_mut(&left) else { continue };
                let start = scope.open_since.take().unwrap_or(offset);
                scope.ranges.push(Range::StartLength {
                    begin: address(compiled.symbol, start),
                    length: (offset - start).into(),
                });
            }
            for block in entered.into_iter().rev() {
                let parent = open.last().map_or(function, |parent| scopes[parent].entry);
                let add = || {
                    let entry = self.dwarf.unit.add(parent, dw::DW_TAG_lexical_block);
                    Scope { entry, ranges: Vec::new(), open_since: None }
                };
                scopes.entry(block).or_insert_with(add).open_since = Some(offset);
                open.push(block);
            }
        }
        scopes
    }

    fn variables(&mut self, function: UnitEntryId, scopes: &FxHashMap<Node, Scope>, compiled: &Compiled) {
        let info = self.info;
        for &(variable, offset) in &compiled.variables {
            let Description::Local { ref name, ty, position, number } = info.nodes[variable] else { continue };
            let (scope, line, _) = info.position(position);
            let parent = self.block_of(scope).map_or(Some(function), |(block, _)| Some(scopes.get(&block)?.entry));
            // A scope without code has no entry.
            let Some(parent) = parent else { continue };
            let mut location = Expression::new();
            location.op_fbreg(offset.into());
            location.op_deref();
            let tag = if number.is_some() { dw::DW_TAG_formal_parameter } else { dw::DW_TAG_variable };
            self.variable(parent, tag, name, ty, (info.file_of(scope), line), location);
        }
    }
}
