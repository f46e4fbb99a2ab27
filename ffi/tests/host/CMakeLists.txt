# The host as an LLVM build tree makes a fuzzer: with LLVM's own macro and its static libraries.
cmake_minimum_required(VERSION 3.20)
project(host C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(LLVM REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR})
include(AddLLVM)
include_directories(${LLVM_INCLUDE_DIRS} ../../include)

set(LLVM_LINK_LLVM_DYLIB OFF)
set(LLVM_USE_SANITIZE_COVERAGE ON)
set(LLVM_LINK_COMPONENTS Analysis BitReader Core Support)
add_llvm_fuzzer(host host.cpp)

include(../../irmut.cmake)
irmut_replace_mutator(host ARCHIVE ${ARCHIVE})
