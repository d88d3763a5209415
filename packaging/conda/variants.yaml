c_compiler:
  - if: linux
    then: gcc
    else: clang
c_compiler_version:
  - if: linux
    then: "16"
    else: "22"
c_stdlib:
  - if: linux
    then: sysroot
    else: macosx_deployment_target
c_stdlib_version:
  - if: linux
    then: "2.28"
    else: "11.0"
