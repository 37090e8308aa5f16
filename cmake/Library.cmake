# libjoulesim.so, of every folder. The build folder has the layout of an installation: lib/ and share/.

# Sets `out` to the given headers and all of ours that they include, directly or not.
function(headers_reached_from out)
  set(reached ${ARGN})
  set(unread ${ARGN})
  while(unread)
    list(POP_FRONT unread header)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(STRINGS ${header} included REGEX "^#include \"")
    list(TRANSFORM included REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(REMOVE_ITEM included policies/stamp.hpp ${reached})
    list(APPEND reached ${included})
    list(APPEND unread ${included})
  endwhile()
  set(${out} ${reached} PARENT_SCOPE)
endfunction()
headers_reached_from(plugin_headers policies/plugin.hpp)
headers_reached_from(public_headers policies/plugin.hpp studies/library.hpp)

# A plug-in must be built against the very headers that it can see, so the stamp holds their hash.
set(hashes "")
foreach(header IN LISTS plugin_headers)
  file(SHA256 ${PROJECT_SOURCE_DIR}/${header} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash ${hashes})
string(SUBSTRING ${hash} 0 8 hash)
set(stamp_folder ${PROJECT_BINARY_DIR}/generated/include)
file(CONFIGURE OUTPUT ${stamp_folder}/policies/stamp.hpp
     CONTENT "#pragma once\n#define JOULESIM_STAMP \"${PROJECT_VERSION}+${hash}\"\n")
target_include_directories(joulesim_scenario PRIVATE ${stamp_folder})

add_library(joulesim_shared SHARED)
add_library(joulesim::joulesim ALIAS joulesim_shared)
foreach(folder IN LISTS folders)
  target_sources(joulesim_shared PRIVATE $<TARGET_OBJECTS:joulesim_${folder}>)
  get_target_property(libraries joulesim_${folder} LINK_LIBRARIES)
  list(FILTER libraries EXCLUDE REGEX "^joulesim::")
  target_link_libraries(joulesim_shared PRIVATE ${libraries})
endforeach()
target_link_options(joulesim_shared PRIVATE LINKER:-Bsymbolic-functions LINKER:--as-needed LINKER:--no-undefined)
target_compile_features(joulesim_shared INTERFACE cxx_std_20)
target_compile_options(joulesim_shared INTERFACE $<INSTALL_INTERFACE:-ffp-contract=off>)
target_include_directories(joulesim_shared INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${stamp_folder}>"
                           $<INSTALL_INTERFACE:include/joulesim>)
set_target_properties(joulesim_shared PROPERTIES OUTPUT_NAME joulesim EXPORT_NAME joulesim
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

file(GLOB module_sources CONFIGURE_DEPENDS sim/simgrid/module/*.cpp)
unify_sources(module_sources ${module_sources})
add_library(simgrid_module MODULE ${module_sources})
target_link_libraries(simgrid_module PRIVATE joulesim::joulesim PkgConfig::simgrid fmt::fmt)
set_target_properties(simgrid_module PROPERTIES PREFIX "" INSTALL_RPATH $ORIGIN/..
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/joulesim)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/joulesim)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/share/joulesim/examples SYMBOLIC)
