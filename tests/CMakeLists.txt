find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(joulesim_tests ${test_sources})
target_link_libraries(joulesim_tests PRIVATE joulesim::studies GTest::gtest_main)
gtest_discover_tests(joulesim_tests DISCOVERY_MODE PRE_TEST)

# Debian's own Python, which has Debian's pandas.
add_test(NAME program COMMAND /usr/bin/python3 -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(program PROPERTIES ENVIRONMENT JOULESIM=$<TARGET_FILE:joulesim>)
