# How the sources become targets: one static library for each top-level folder, compiled as a unity build.

# No row of scripts/bench notices how well these folders are optimised, and -O1 halves their compile time.
set(cold_folders "^(cli|python|scenario|studies|tests|results/(check|compare|export|fidelity|report|stored|sweep|tags))")
set(folders "")

# Sets `out` to generated sources that include the given ones: one for each folder, down to the second level. Headers
# are then parsed once for each folder. CMake's own UNITY_BUILD writes absolute paths, which would keep checkouts from
# sharing ccache's objects. clang's analyzer looks into included sources only if the file is named UnifiedSource.
function(unify_sources out)
  set(groups "")
  foreach(source IN LISTS ARGN)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REGEX MATCH "^[^/]+/([^/]+/)?(module/)?" group ${source})
    string(REGEX REPLACE "^sim/(energy|rules)/$" "sim/" group ${group})  # The event loop inlines these.
    list(APPEND groups ${group})
    string(APPEND text_of_${group} "#include \"${source}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()
  list(REMOVE_DUPLICATES groups)
  set(hot "")
  set(cold "")
  foreach(group IN LISTS groups)
    set(file ${PROJECT_BINARY_DIR}/unity/${group}UnifiedSource.cpp)
    file(CONFIGURE OUTPUT ${file} CONTENT "${text_of_${group}}")
    if(group MATCHES "${cold_folders}")
      set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
      list(APPEND cold ${file})
    else()
      list(APPEND hot ${file})
    endif()
  endforeach()
  set(${out} ${hot} ${cold} PARENT_SCOPE)  # Of an inline function's copies, the linker keeps the first.
endfunction()

# Makes joulesim::FOLDER of every source in the folder. `USES` names the folders directly below it. Nothing refers to
# the code in a folder that `REGISTERS_ITSELF`, so a static link must be told to keep all of it.
function(add_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 folder REGISTERS_ITSELF "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/simgrid/module/")
  unify_sources(sources ${sources})
  list(TRANSFORM folder_USES PREPEND joulesim::)
  add_library(joulesim_${folder} STATIC ${sources})
  target_include_directories(joulesim_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(joulesim_${folder} PUBLIC ${folder_USES} PRIVATE fmt::fmt ${folder_LIBRARIES})
  if(folder_REGISTERS_ITSELF)
    add_library(joulesim::${folder} INTERFACE IMPORTED)
    target_link_libraries(joulesim::${folder} INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,joulesim_${folder}>)
  else()
    add_library(joulesim::${folder} ALIAS joulesim_${folder})
  endif()
  set(folders ${folders} ${folder} PARENT_SCOPE)
endfunction()
