find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX /fixtures/)
unify_sources(test_sources ${test_sources})
add_executable(joulesim_tests ${test_sources})
target_link_libraries(joulesim_tests PRIVATE joulesim::joulesim GTest::gtest_main rapidcheck fmt::fmt)
target_compile_definitions(joulesim_tests PRIVATE JOULESIM_FUZZ_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/fuzz")
gtest_discover_tests(joulesim_tests DISCOVERY_MODE PRE_TEST)

foreach(source fixtures/plugins/copies.cpp fixtures/plugins/faulty.cpp fixtures/plugins/taken.cpp
               ../examples/plugins/slow_if_wide.cpp)
  cmake_path(GET source STEM name)
  add_library(${name} MODULE ${source})
  target_link_libraries(${name} PRIVATE joulesim::joulesim)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)
endforeach()
foreach(program runs_twice runs_on_threads)
  add_executable(${program} fixtures/library/${program}.cpp)
  target_link_libraries(${program} PRIVATE joulesim::joulesim)
endforeach()

# Debian's own Python, which has Debian's pandas.
add_test(NAME program COMMAND /usr/bin/python3 -m pytest -n auto WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(program PROPERTIES ENVIRONMENT JOULESIM=$<TARGET_FILE:joulesim>)
