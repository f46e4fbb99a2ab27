# irmut_replace_mutator(<target> [ARCHIVE <libirmut_mutator.a>])
#
# Makes a libFuzzer target of an LLVM build tree, such as llvm-opt-fuzzer, use irmut's mutator
# instead of its own. Without ARCHIVE, cargo builds the library against that tree.

function(irmut_replace_mutator target)
  cmake_parse_arguments(ARG "" "ARCHIVE" "" ${ARGN})
  if(NOT ARG_ARCHIVE)
    _irmut_build_archive(ARG_ARCHIVE)
    add_dependencies(${target} irmut-mutator)
  endif()
  # The tool's own mutator is a strong symbol, which would win without a word.
  target_compile_definitions(${target} PRIVATE
    LLVMFuzzerCustomMutator=LLVMFuzzerOwnMutator LLVMFuzzerCustomCrossOver=LLVMFuzzerOwnCrossOver)
  # libFuzzer refers to the hooks weakly, which takes nothing from an archive.
  target_link_options(${target} PRIVATE
    LINKER:--undefined=LLVMFuzzerCustomMutator,--undefined=LLVMFuzzerCustomCrossOver,--gc-sections)
  if(LLVM_LINK_LLVM_DYLIB)
    set(llvm_libraries LLVM)
  else()
    llvm_map_components_to_libnames(llvm_libraries
      Analysis AsmParser BitReader BitWriter Core Linker MC Support Target TargetParser TransformUtils)
  endif()
  target_link_libraries(${target} PRIVATE ${ARG_ARCHIVE} ${llvm_libraries} ${CMAKE_DL_LIBS} pthread m)
endfunction()

function(_irmut_build_archive result)
  set(folder ${CMAKE_BINARY_DIR}/irmut)
  set(archive ${folder}/target/release/libirmut_mutator.a)
  set(${result} ${archive} PARENT_SCOPE)
  if(TARGET irmut-mutator)
    return()
  endif()
  find_program(IRMUT_CARGO cargo REQUIRED)
  # An llvm-config that names no library. Otherwise cargo would pack a copy of LLVM into the
  # archive, and the fuzzer would go on testing that copy after LLVM has been changed.
  file(GENERATE OUTPUT ${folder}/llvm/bin/llvm-config
    CONTENT "#!/bin/sh\ncase $1 in --libnames | --system-libs) exit ;; esac\nexec '$<TARGET_FILE:llvm-config>' \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  add_custom_target(irmut-mutator
    COMMAND ${CMAKE_COMMAND} -E env
      LLVM_SYS_${LLVM_VERSION_MAJOR}1_PREFIX=${folder}/llvm
      CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}"
      ${IRMUT_CARGO} rustc --release --lib --crate-type staticlib --target-dir ${folder}/target
      --no-default-features --features llvm${LLVM_VERSION_MAJOR}
    WORKING_DIRECTORY ${CMAKE_CURRENT_FUNCTION_LIST_DIR}
    BYPRODUCTS ${archive}
    USES_TERMINAL VERBATIM)
  add_dependencies(irmut-mutator llvm-config intrinsics_gen)
endfunction()
