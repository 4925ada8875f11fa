//! Attributes and metadata: what LLVM is told beyond the instructions.

use apus_machine::{AliasTag, Attribute, Note, Position};
use llvm_sys::prelude::{LLVMAttributeRef, LLVMMetadataRef, LLVMTypeRef, LLVMValueRef};
use llvm_sys::{LLVMAttributeFunctionIndex, core};

use super::Translator;

fn index(position: Position) -> u32 {
    match position {
        Position::Function => LLVMAttributeFunctionIndex,
        Position::Result => 0,
        Position::Parameter(index) => index as u32 + 1,
    }
}

fn kind(name: &str) -> u32 {
    unsafe { core::LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

impl Translator<'_> {
    fn plain(&self, name: &str, value: u64) -> LLVMAttributeRef {
        unsafe { core::LLVMCreateEnumAttribute(self.context, kind(name), value) }
    }

    fn typed(&self, name: &str, ty: LLVMTypeRef) -> LLVMAttributeRef {
        unsafe { core::LLVMCreateTypeAttribute(self.context, kind(name), ty) }
    }

    fn textual(&self, name: &str, value: &str) -> LLVMAttributeRef {
        let [name, value] = [name, value].map(|text| (text.as_ptr().cast(), text.len() as u32));
        unsafe { core::LLVMCreateStringAttribute(self.context, name.0, name.1, value.0, value.1) }
    }

    fn attributes(&self, attribute: Attribute) -> Vec<LLVMAttributeRef> {
        // A read bit and a write bit for each kind of memory. The second kind is what the program cannot see.
        const READS_VISIBLE_MEMORY: u64 = 0b0101_1101;
        let (name, value) = match attribute {
            Attribute::ByValue { size, alignment } => {
                return vec![self.typed("byval", self.bytes(size)), self.plain("align", alignment.max(8))];
            }
            Attribute::Pure => return vec![self.plain("memory", 0), self.plain("willreturn", 0)],
            Attribute::StructReturn => return vec![self.typed("sret", self.bytes(1))],
            Attribute::ProbeStack => return vec![self.textual("probe-stack", "inline-asm")],
            Attribute::AlwaysInline => ("alwaysinline", 0),
            Attribute::Cold => ("cold", 0),
            Attribute::InlineHint => ("inlinehint", 0),
            Attribute::NoAlias => ("noalias", 0),
            Attribute::NoInline => ("noinline", 0),
            Attribute::NonNull => ("nonnull", 0),
            Attribute::NoReturn => ("noreturn", 0),
            Attribute::OptimizeForSize => ("optsize", 0),
            Attribute::ReadsOrExits => ("memory", READS_VISIBLE_MEMORY),
            Attribute::SignExtend => ("signext", 0),
            Attribute::UnwindTable => ("uwtable", 2),
            Attribute::ZeroExtend => ("zeroext", 0),
        };
        vec![self.plain(name, value)]
    }

    pub(super) fn add_function_attributes(&self, function: LLVMValueRef, attributes: &[(Position, Attribute)]) {
        let add = |position, attribute| unsafe { core::LLVMAddAttributeAtIndex(function, index(position), attribute) };
        add(Position::Function, self.plain("nounwind", 0));
        for &(position, attribute) in attributes {
            self.attributes(attribute).into_iter().for_each(|attribute| add(position, attribute));
        }
    }

    pub(super) fn add_note(&mut self, instruction: LLVMValueRef, note: Note) {
        let (name, node) = match note {
            Note::Attribute(position, attribute) => {
                let add =
                    |attribute| unsafe { core::LLVMAddCallSiteAttribute(instruction, index(position), attribute) };
                return self.attributes(attribute).into_iter().for_each(add);
            }
            Note::Alias(tag) => {
                ("tbaa", *self.alias_tags.borrow_mut().entry(tag).or_insert_with(|| self.alias_tag(tag)))
            }
            Note::Invariant => ("invariant.load", self.annotation(&[])),
            Note::Range(low, high) => {
                let bounds = [low, high].map(|bound| unsafe { core::LLVMValueAsMetadata(self.constant(bound)) });
                ("range", self.annotation(&bounds))
            }
            Note::Weights(weights) => {
                let [first, second] = weights.map(|weight| self.number_node(32, weight));
                ("prof", self.annotation(&[self.string_node("branch_weights"), first, second]))
            }
        };
        unsafe {
            let kind = core::LLVMGetMDKindIDInContext(self.context, name.as_ptr().cast(), name.len() as u32);
            core::LLVMSetMetadata(instruction, kind, node);
        }
    }

    fn alias_tag(&self, tag: AliasTag) -> LLVMValueRef {
        let path = &self.program.alias_paths[tag];
        let (zero, root) = (self.number_node(64, 0), self.node(&[self.string_node("apus")]));
        let kind = path.iter().fold(root, |parent, name| self.node(&[self.string_node(name), parent, zero]));
        self.annotation(&[kind, kind, zero])
    }

    fn annotation(&self, operands: &[LLVMMetadataRef]) -> LLVMValueRef {
        unsafe { core::LLVMMetadataAsValue(self.context, self.node(operands)) }
    }

    fn node(&self, operands: &[LLVMMetadataRef]) -> LLVMMetadataRef {
        unsafe { core::LLVMMDNodeInContext2(self.context, operands.as_ptr().cast_mut(), operands.len()) }
    }

    fn string_node(&self, text: &str) -> LLVMMetadataRef {
        unsafe { core::LLVMMDStringInContext2(self.context, text.as_ptr().cast(), text.len()) }
    }

    fn number_node(&self, bits: u32, number: u32) -> LLVMMetadataRef {
        unsafe { core::LLVMValueAsMetadata(self.integer(bits, number.into())) }
    }
}
