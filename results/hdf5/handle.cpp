#include "results/hdf5/handle.hpp"

#include <hdf5.h>

#include <algorithm>

namespace joulesim::hdf5 {

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

Handle file_access() {
  H5dont_atexit();  // Its clean-up crashes on a file that could not be closed.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_file_locking(*access, false, true));
  errno = 0;
  return access;
}

Handle memory_access() {
  Handle access = file_access();
  checked(H5Pset_fapl_core(*access, std::size_t{1} << 20, false));
  return access;
}

Handle text_type(std::size_t width) {
  Handle type(H5Tcopy(H5T_C_S1));
  checked(H5Tset_size(*type, std::max<std::size_t>(width, 1)));
  checked(H5Tset_strpad(*type, H5T_STR_NULLPAD));
  checked(H5Tset_cset(*type, H5T_CSET_UTF8));
  return type;
}

}  // namespace joulesim::hdf5
