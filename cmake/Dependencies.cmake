# Every library is a Debian package: scripts/setup installs them.
find_package(CLI11 REQUIRED)
find_package(date REQUIRED)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(ZLIB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(hdf5 REQUIRED hdf5>=1.10.7)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(simgrid REQUIRED IMPORTED_TARGET simgrid)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Static where possible: the shared HDF5 loads curl and its TLS and LDAP libraries at every start.
find_library(HDF5_ARCHIVE NAMES libhdf5.a hdf5 HINTS ${hdf5_LIBRARY_DIRS} REQUIRED)
find_library(SZIP_LIBRARY sz REQUIRED)
add_library(joulesim_hdf5 INTERFACE IMPORTED)
target_include_directories(joulesim_hdf5 INTERFACE ${hdf5_INCLUDE_DIRS})
target_link_libraries(joulesim_hdf5 INTERFACE ${HDF5_ARCHIVE} ${SZIP_LIBRARY} ZLIB::ZLIB ${CMAKE_DL_LIBS})
