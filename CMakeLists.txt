cmake_minimum_required(VERSION 3.25)
project(sixty VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS ON) # For __int128 in the standard library's traits.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-Wno-restrict) # GCC 12 raises it falsely inside std::string.
endif()

set(SIXTY_SANITIZE "" CACHE STRING "Clang's sanitizers to build with, such as address,undefined")
if(SIXTY_SANITIZE)
  add_compile_options(-fsanitize=${SIXTY_SANITIZE} -fno-sanitize-recover=all -g1 -Wno-error)
  add_link_options(-fsanitize=${SIXTY_SANITIZE})
endif()

add_compile_definitions(SIXTY_VERSION="${PROJECT_VERSION}")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/scripts/cmake)
include(toolchain)
include(dependencies)
include(libraries)

add_subdirectory(messages)
add_subdirectory(actors)
add_subdirectory(runtime)
enable_testing()
add_subdirectory(tests)
sixty_check_includes()
include(install)

add_executable(generate EXCLUDE_FROM_ALL scripts/benchmarks/generate.cpp)
target_link_libraries(generate PRIVATE actors_lib_values)
