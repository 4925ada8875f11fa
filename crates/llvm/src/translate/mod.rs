//! Machine IR to LLVM IR: types, constants and globals here, and the rest in the files beside this one.

mod debug;
mod facts;
mod function;
mod operations;

use std::cell::RefCell;

use apus_machine::{
    AliasTag, Contents, Convention, Data, Definition, Linkage, Part, Program, Role, Signature, Symbol, Type, Value,
};
use llvm_sys::prelude::{LLVMBuilderRef, LLVMContextRef, LLVMTypeRef, LLVMValueRef};
use llvm_sys::{LLVMCallConv, LLVMLinkage, LLVMThreadLocalMode, core};
use rustc_hash::FxHashMap;

use crate::Names;
use crate::module::{Module, c_name, set_linkage};

struct Translator<'a> {
    program: &'a Program,
    module: &'a Module,
    context: LLVMContextRef,
    builder: LLVMBuilderRef,
    part: &'a Part,
    /// In the order of the part's.
    symbols: Vec<LLVMValueRef>,
    signatures: FxHashMap<Signature, LLVMTypeRef>,
    alias_tags: RefCell<FxHashMap<AliasTag, LLVMValueRef>>,
    debug: Option<debug::Debug<'a>>,
}

pub fn translate(program: &Program, part: &Part, names: Names, module: &Module) {
    let (symbols, signatures, alias_tags) = Default::default();
    let mut translator = Translator {
        program,
        module,
        context: module.context,
        builder: unsafe { core::LLVMCreateBuilderInContext(module.context) },
        part,
        symbols,
        signatures,
        alias_tags,
        debug: program.debug_info.as_ref().map(|info| debug::Debug::new(info, module)),
    };
    translator.symbols = (0..part.symbols.len()).map(|position| translator.declare(position, names)).collect();
    for (&symbol, _) in part.symbols.iter().filter(|(_, role)| **role != Role::Declared) {
        match &program.globals[symbol].definition {
            Definition::Function(function) if function.body.is_empty() => {}
            Definition::Function(function) => program.naming(symbol, || translator.function(symbol, function)),
            Definition::Data(data) => translator.data(symbol, data),
            Definition::Elsewhere | Definition::ThreadLocal => {}
        }
    }
    if let Some(constructor) = program.constructor.filter(|&function| translator.defines(function)) {
        translator.add_constructor(constructor);
    }
    translator.describe_globals();
    translator.debug.into_iter().for_each(debug::Debug::finish);
    unsafe { core::LLVMDisposeBuilder(translator.builder) };
}

/// A slice as the array that the C API takes, and only reads.
fn raw<T>(items: &[T]) -> (*mut T, u32) {
    (items.as_ptr().cast_mut(), items.len() as u32)
}

fn convention_number(convention: Convention) -> u32 {
    match convention {
        Convention::C => LLVMCallConv::LLVMCCallConv as u32,
        // The C API has no name for `tailcc`.
        Convention::Tail => 18,
        Convention::Swift => LLVMCallConv::LLVMSwiftCallConv as u32,
    }
}

/// The fields of a constant, with a count of zero bytes before each and at the end.
fn padded(size: u64, fields: &[(u64, Value)]) -> impl Iterator<Item = Result<Value, u64>> {
    let ends = [0].into_iter().chain(fields.iter().map(|&(offset, value)| offset + u64::from(value.ty().bytes())));
    let starts = fields.iter().map(|&(offset, value)| (offset, Some(value))).chain([(size, None)]);
    ends.zip(starts)
        .flat_map(|(end, (start, value))| (start > end).then(|| Err(start - end)).into_iter().chain(value.map(Ok)))
}

/// LLVM would pad such a field of a struct, even of a packed one, so it is given as bytes.
fn is_odd_sized(value: Value) -> bool {
    !value.ty().bytes().is_power_of_two()
}

impl Translator<'_> {
    fn defines(&self, symbol: Symbol) -> bool {
        self.part.symbols.get(&symbol) == Some(&Role::Defined)
    }

    fn ty(&self, ty: Type) -> LLVMTypeRef {
        unsafe {
            match ty {
                Type::Void | Type::Several => core::LLVMVoidTypeInContext(self.context),
                Type::Pointer => core::LLVMPointerTypeInContext(self.context, 0),
                Type::Integer(bits) => core::LLVMIntTypeInContext(self.context, bits.into()),
                Type::Float(16) => core::LLVMHalfTypeInContext(self.context),
                Type::Float(32) => core::LLVMFloatTypeInContext(self.context),
                Type::Float(64) => core::LLVMDoubleTypeInContext(self.context),
                Type::Float(_) => core::LLVMX86FP80TypeInContext(self.context),
            }
        }
    }

    fn bytes(&self, count: u64) -> LLVMTypeRef {
        let byte = self.ty(Type::Integer(8));
        if count == 1 { byte } else { unsafe { core::LLVMArrayType2(byte, count) } }
    }

    fn structure(&self, fields: &[LLVMTypeRef], is_packed: bool) -> LLVMTypeRef {
        let (start, count) = raw(fields);
        unsafe { core::LLVMStructTypeInContext(self.context, start, count, is_packed.into()) }
    }

    fn signature(&mut self, signature: Signature) -> LLVMTypeRef {
        if let Some(&known) = self.signatures.get(&signature) {
            return known;
        }
        let [results, parameters] = [signature.results(), signature.parameters()]
            .map(|types| types.iter().map(|&ty| self.ty(ty)).collect::<Vec<_>>());
        let result = if results.len() > 1 { self.structure(&results, false) } else { self.ty(signature.result()) };
        let (start, count) = raw(&parameters);
        *self.signatures.entry(signature).or_insert(unsafe { core::LLVMFunctionType(result, start, count, 0) })
    }

    fn integer(&self, bits: u32, value: u128) -> LLVMValueRef {
        let (ty, words) = (self.ty(Type::Integer(bits as u16)), [value as u64, (value >> 64) as u64]);
        unsafe { core::LLVMConstIntOfArbitraryPrecision(ty, bits.div_ceil(64).min(2), words.as_ptr()) }
    }

    fn constant(&mut self, value: Value) -> LLVMValueRef {
        let ty = self.ty(value.ty());
        unsafe {
            match (value.as_bits(), value.as_address()) {
                (Some(0), _) => core::LLVMConstNull(ty),
                (Some(bits), _) if value.ty().is_pointer() => core::LLVMConstIntToPtr(self.integer(64, bits), ty),
                (Some(bits), _) => core::LLVMConstBitCast(self.integer(value.ty().bits(), bits), ty),
                (_, Some((symbol, offset))) => {
                    let mut distance = self.integer(64, (offset as u64).into());
                    let address = core::LLVMConstGEP2(self.bytes(1), self.symbol(symbol), &mut distance, 1);
                    if value.ty().is_pointer() { address } else { core::LLVMConstPtrToInt(address, ty) }
                }
                _ => core::LLVMGetUndef(ty),
            }
        }
    }

    fn symbol(&self, symbol: Symbol) -> LLVMValueRef {
        self.symbols[self.part.symbols.get_index_of(&symbol).expect("a part lists all that it mentions")]
    }

    fn declare(&mut self, position: usize, names: Names) -> LLVMValueRef {
        let (&symbol, &role) = self.part.symbols.get_index(position).expect("the position is in the part");
        let (global, module) = (&self.program.globals[symbol], self.module.raw);
        let name = match (names, global.linkage) {
            (Names::Real, _) | (_, Linkage::External) => c_name(&global.name),
            (_, Linkage::Private) => c_name(""),
            _ => c_name(&format!("#{position}")),
        };
        let declared = unsafe {
            match &global.definition {
                Definition::Function(function) => {
                    let declared = core::LLVMAddFunction(module, name.as_ptr(), self.signature(function.signature));
                    core::LLVMSetFunctionCallConv(declared, convention_number(function.convention));
                    self.add_function_attributes(declared, &function.attributes);
                    declared
                }
                Definition::Data(data) if self.defines(symbol) => {
                    core::LLVMAddGlobal(module, self.type_of_contents(&data.contents), name.as_ptr())
                }
                _ => core::LLVMAddGlobal(module, self.bytes(1), name.as_ptr()),
            }
        };
        if let Definition::ThreadLocal = global.definition {
            let mode = match self.program.may_be_shared {
                true => LLVMThreadLocalMode::LLVMInitialExecTLSModel,
                false => LLVMThreadLocalMode::LLVMLocalExecTLSModel,
            };
            unsafe { core::LLVMSetThreadLocalMode(declared, mode) };
        }
        if global.function().is_none() && !self.program.may_be_shared {
            // The linker copies a library's variable into an executable. Only hiding it once tells LLVM that it is near.
            set_linkage(declared, Linkage::Hidden);
        }
        set_linkage(declared, global.linkage);
        if role == Role::Inlinable {
            unsafe { core::LLVMSetLinkage(declared, LLVMLinkage::LLVMAvailableExternallyLinkage) };
        }
        declared
    }

    fn type_of_contents(&self, contents: &Contents) -> LLVMTypeRef {
        let Contents::Fields { size, fields } = contents else { return self.byte_array(contents.size()) };
        let field = |field: Result<Value, u64>| match field {
            Ok(value) if is_odd_sized(value) => self.byte_array(value.ty().bytes().into()),
            Ok(value) => self.ty(value.ty()),
            Err(count) => self.byte_array(count),
        };
        self.structure(&padded(*size, fields).map(field).collect::<Vec<_>>(), true)
    }

    fn byte_array(&self, count: u64) -> LLVMTypeRef {
        unsafe { core::LLVMArrayType2(self.bytes(1), count) }
    }

    fn byte_string(&self, bytes: &[u8]) -> LLVMValueRef {
        unsafe { core::LLVMConstStringInContext2(self.context, bytes.as_ptr().cast(), bytes.len(), 1) }
    }

    fn contents(&mut self, contents: &Contents) -> LLVMValueRef {
        let (size, fields) = match contents {
            Contents::Bytes(bytes) => return self.byte_string(bytes),
            Contents::Fields { size, fields } => (*size, fields),
        };
        let field = |field: Result<Value, u64>| match field {
            Ok(value) if is_odd_sized(value) => {
                let bits = value.as_bits().unwrap_or(0).to_le_bytes().into_iter().chain(std::iter::repeat(0));
                self.byte_string(&bits.take(value.ty().bytes() as usize).collect::<Vec<_>>())
            }
            Ok(value) => self.constant(value),
            Err(count) => unsafe { core::LLVMConstNull(self.byte_array(count)) },
        };
        let fields: Vec<_> = padded(size, fields).map(field).collect();
        let (start, count) = raw(&fields);
        unsafe { core::LLVMConstStructInContext(self.context, start, count, 1) }
    }

    fn data(&mut self, symbol: Symbol, data: &Data) {
        let global = self.symbol(symbol);
        unsafe {
            core::LLVMSetInitializer(global, self.contents(&data.contents));
            core::LLVMSetAlignment(global, data.alignment as u32);
            core::LLVMSetGlobalConstant(global, data.is_constant.into());
        }
    }

    fn add_constructor(&mut self, function: Symbol) {
        let add = |name: &std::ffi::CStr, contents: LLVMValueRef, section: &std::ffi::CStr| unsafe {
            let global = core::LLVMAddGlobal(self.module.raw, core::LLVMTypeOf(contents), name.as_ptr());
            core::LLVMSetInitializer(global, contents);
            core::LLVMSetSection(global, section.as_ptr());
            global
        };
        // `llvm.global_ctors` would go in `.ctors`, which LLD does not run.
        let mut entry = add(c"constructor", self.symbol(function), c".init_array");
        set_linkage(entry, Linkage::Internal);
        unsafe {
            let list = core::LLVMConstArray2(core::LLVMTypeOf(entry), &mut entry, 1);
            core::LLVMSetLinkage(add(c"llvm.used", list, c"llvm.metadata"), LLVMLinkage::LLVMAppendingLinkage);
        }
    }
}
