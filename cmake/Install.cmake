# What `cmake --install` copies, and the Debian packages of it.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME salvo)
set(data_dir ${CMAKE_INSTALL_DATADIR}/salvo)
set(proto_dir ${data_dir}/proto)
install(DIRECTORY proto/salvo DESTINATION ${proto_dir})

if(SALVO_SERVICE)
  install(TARGETS salvo)
  install(DIRECTORY examples/requests examples/weapons DESTINATION ${data_dir}/examples)
endif()

if(TARGET salvo-import)
  install(TARGETS salvo-import COMPONENT import)
endif()

if(SALVO_LIBRARY)
  set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Salvo)
  install(TARGETS salvo_c EXPORT SalvoTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(FILES include/salvo.h TYPE INCLUDE)
  # The predictor and the kernels that it calls, in a folder that a game can copy as it is.
  set(predict_dir ${CMAKE_INSTALL_INCLUDEDIR}/salvo-predict)
  install(TARGETS salvo_predict EXPORT SalvoTargets INCLUDES DESTINATION ${predict_dir})
  install(FILES predict/salvo/predict.h DESTINATION ${predict_dir}/salvo)
  foreach(header aim/inertia aim/recoil ballistics/free_flight math/assert math/portable math/quat
      math/random math/scalar math/trig math/vec3 scene/frame scene/space scene/weapon)
    get_filename_component(folder ${header} DIRECTORY)
    install(FILES kernels/${header}.h DESTINATION ${predict_dir}/kernels/${folder})
  endforeach()
  install(FILES predict/csharp/SalvoPredict.cs predict/vectors.txt DESTINATION ${data_dir}/predict)
  install(EXPORT SalvoTargets NAMESPACE Salvo:: DESTINATION ${config_dir})
  set(config ${PROJECT_BINARY_DIR}/package/SalvoConfig)
  configure_package_config_file(cmake/SalvoConfig.cmake.in ${config}.cmake
    INSTALL_DESTINATION ${config_dir} PATH_VARS proto_dir)
  write_basic_package_version_file(${config}Version.cmake COMPATIBILITY SameMajorVersion)
  install(FILES ${config}.cmake ${config}Version.cmake DESTINATION ${config_dir})
endif()

if(SALVO_CUDA)
  # No Debian package has this runtime, and without it the program would not start even on the
  # CPU. It is small, NVIDIA allows it to be shipped, and it needs no driver to load.
  set(private_dir ${CMAKE_INSTALL_LIBDIR}/salvo)
  file(REAL_PATH ${CUDA_cudart_LIBRARY} cudart)
  install(FILES ${cudart} DESTINATION ${private_dir} RENAME libcudart.so.${CUDAToolkit_VERSION_MAJOR})
  # One search path serves before and after installing. To leave room for a second, CMake would pad
  # the first with an empty entry, which stands for the current folder.
  set(same_path BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  if(SALVO_SERVICE)
    file(RELATIVE_PATH from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/salvo)
    set_target_properties(salvo PROPERTIES INSTALL_RPATH $ORIGIN/${from_program} ${same_path})
  endif()
  if(SALVO_LIBRARY)
    set_target_properties(salvo_c PROPERTIES INSTALL_RPATH $ORIGIN/salvo ${same_path})
  endif()
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  # As find_package(Salvo) would set it.
  set(Salvo_PROTO_DIR ${PROJECT_SOURCE_DIR}/proto CACHE INTERNAL "")
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME salvo)
set(CPACK_PACKAGE_CONTACT "The Salvo project")
set(CPACK_PACKAGE_DESCRIPTION "Salvo works out every ray of a shot, traces it through the level and the
rewound hitboxes, and returns who was hit, where and how hard. This package
has the gRPC server and its command line, the C library and the protos.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The importer has a package of its own, so that a server's does not depend on Assimp.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_SALVO_PACKAGE_NAME salvo)
set(CPACK_DEBIAN_IMPORT_PACKAGE_NAME salvo-import)
set(CPACK_DEBIAN_IMPORT_PACKAGE_DEPENDS "salvo (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_IMPORT_DESCRIPTION "Lets salvo convert read FBX, DAE, STL and PLY levels, through Assimp.")
include(CPack)
