//! The part of LLVM that is under test.

use irmut_ir::{CodeGenerator, Module, PassEvent, Pipeline, Target};

use crate::{Settings, SetupError, Unusable};

/// What code generation is called where a pass would be named, since its own passes do not report.
pub const CODEGEN: &str = "codegen";

pub enum Stage {
    Passes(Pipeline),
    Codegen(CodeGenerator),
}

impl Stage {
    pub fn new(settings: &Settings, target: &Target) -> Result<Self, SetupError> {
        Ok(match &settings.codegen {
            Some(codegen) => Self::Codegen(CodeGenerator::new(codegen, target)?),
            None => Self::Passes(Pipeline::new(&settings.passes, target)?),
        })
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Passes(pipeline) => pipeline.text(),
            Self::Codegen(_) => CODEGEN,
        }
    }

    pub fn run(
        &mut self,
        module: &mut Module,
        mut watch: impl FnMut(PassEvent, &str, &Module),
    ) -> Result<(), Unusable> {
        match self {
            Self::Passes(pipeline) => pipeline.run(module, watch)?,
            Self::Codegen(generator) => {
                watch(PassEvent::Starting, CODEGEN, module);
                generator.run(module)?;
            }
        }
        Ok(())
    }
}
