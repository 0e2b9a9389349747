# A user's project: one program in C11 and in C++, against each installed library.
cmake_minimum_required(VERSION 3.17)
project(user C CXX)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 11)

find_package(warptune 999 QUIET)
if(warptune_FOUND)
  message(FATAL_ERROR "warptune was taken for a later version")
endif()
find_package(warptune 0.1 REQUIRED COMPONENTS static)
find_package(CUDAToolkit REQUIRED)

foreach(language c cc)
  foreach(library warptune static)
    add_executable(${language}_${library} every_call.${language})
    target_link_libraries(${language}_${library} warptune::${library} CUDA::cuda_driver)
  endforeach()
endforeach()
