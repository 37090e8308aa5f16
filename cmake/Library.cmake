# libjoulesim.so, of every folder. The build folder has the layout of an installation: lib/ and share/.

# A plug-in must be built against the very headers that it can see, so the stamp holds their hash.
file(GLOB_RECURSE plugin_headers CONFIGURE_DEPENDS models/*.hpp policies/*.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${plugin_headers})
set(hashes "")
foreach(header IN LISTS plugin_headers)
  file(SHA256 ${header} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash ${hashes})
string(SUBSTRING ${hash} 0 8 hash)
set(stamp_folder ${PROJECT_BINARY_DIR}/generated/include)
file(CONFIGURE OUTPUT ${stamp_folder}/policies/stamp.hpp
     CONTENT "#pragma once\n#define JOULESIM_STAMP \"${PROJECT_VERSION}+${hash}\"\n")
set_source_files_properties(studies/plugins/shared_object.cpp PROPERTIES INCLUDE_DIRECTORIES ${stamp_folder})

add_library(joulesim_shared SHARED)
add_library(joulesim::joulesim ALIAS joulesim_shared)
foreach(folder models workloads policies sim results studies cli)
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

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/joulesim)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/share/joulesim/examples SYMBOLIC)
